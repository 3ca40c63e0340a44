"""Keeps the rules that fit the log, and tests the specimen that splits them most evenly until one is left."""

from typing import Any

from gameeval_games.rule_lab.hypotheses import EVERYTHING, accepts, possible_rules, specimen_at
from gameeval_games.rule_lab.solver import sit_exam
from gameeval_games.solving import click_cell


def most_even_split(rules: list[int]) -> list[int]:
    """The specimen that the nearest to half of `rules` accept."""
    # This counts for all specimens at once: digits[n] is the set of those whose count has binary digit n.
    digits = [0] * len(rules).bit_length()
    for carry in rules:
        for position, digit in enumerate(digits):
            digits[position], carry = digit ^ carry, digit & carry
            if not carry:
                break
    for count in sorted(range(1, len(rules)), key=lambda count: abs(2 * count - len(rules))):
        specimens = EVERYTHING
        for position, digit in enumerate(digits):
            specimens &= digit if count >> position & 1 else ~digit
        if specimens:
            return specimen_at(specimens.bit_length() - 1)
    raise ValueError("No specimen tells these rules apart.")


class FairPlayer:
    def __init__(self, task: str) -> None:
        self.rules = possible_rules(task)
        self.entries_read = 0
        self.planned: list[int] | None = None

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        for entry in state["log"][self.entries_read :]:
            self.rules = [
                rule for rule in self.rules if accepts(rule, entry["specimen"]) == entry["accepted"]
            ]
            self.entries_read += 1
            self.planned = None
        if state["phase"] == "bench" and len(self.rules) > 1 and state["experimentsLeft"] > 0:
            return self._experiment(state)
        return sit_exam(state, [accepts(self.rules[0], specimen) for specimen in state["exam"]])

    def _experiment(self, state: dict[str, Any]) -> dict[str, Any]:
        """The next click that builds the planned specimen, or tests it."""
        self.planned = self.planned or most_even_split(self.rules)
        if state["draft"] == self.planned:
            return click_cell(state["layout"]["test"], 0)
        return click_cell(state["layout"]["tray"], self.planned[state["slot"]])
