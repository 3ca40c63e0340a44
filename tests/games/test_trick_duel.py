"""The rules of trick-duel, through real clicks."""

from itertools import pairwise

import pytest

from gameeval.engine.episode import Episode
from gameeval_games.solving import click_cell
from gameeval_games.trick_duel.fair import hands_that_fit
from gameeval_games.trick_duel.rules import Deal, hand_of, playable
from gameeval_games.trick_duel.solver import Solver
from gameeval_projections.trace import Trace
from support import plan_for


def suit(card):
    return card // 6


def number(card):
    return card % 6 + 1


def click_card(state, card):
    return click_cell(state["board"], state["hand"].index(card))


def play_highest(state):
    if state["dealOver"]:
        return click_cell(state["nextButton"], 0)
    return click_card(state, max(playable(hand_of(state["hand"]), state["led"]), key=number))


def play(host, task, policy, steps=None):
    """The states of an episode from its start, and its result."""

    async def run():
        trace = Trace()
        plan = plan_for("trick-duel", task, screenshots=False, max_steps=steps)
        async with Episode(host.chromium, plan, [trace]) as episode:
            while episode.result is None:
                await episode.step(policy(trace.steps[-1].host.state))
            await episode.finish()
        return [step.host.state for step in trace.steps], trace.result

    return host.run(run())


def tricks_in(states):
    """Each trick, with the states before and after it."""
    return [(before, after["tricks"][-1], after) for before, after in pairwise(states) if after["tricks"]]


@pytest.fixture(scope="module")
def against_owl(host):
    """Two deals with trumps, a stock and a contract, played to win."""
    states, _ = play(host, "spoiler", Solver("spoiler").act, steps=17)
    return states


def test_always_playing_the_highest_card_loses_once_the_target_is_out_of_reach(host):
    states, result = play(host, "show-off", play_highest)
    assert result.status == "failure"
    # Of 21 tricks, 14 are needed.
    assert sum(not trick["won"] for _, trick, _ in tricks_in(states)) == 8


def test_a_card_that_does_not_follow_suit_is_refused(host):
    def forbidden(state):
        allowed = playable(hand_of(state["hand"]), state["led"])
        return [card for card in state["hand"] if card not in allowed]

    def revoke(state):
        cards = [] if state["dealOver"] else forbidden(state)
        return click_card(state, cards[0]) if cards else play_highest(state)

    states, _ = play(host, "trumps", revoke, steps=12)
    assert forbidden(states[-2])
    assert states[-1] == states[-2]


def test_a_trump_beats_another_suit_and_a_discard_loses(against_owl):
    answers = []
    for before, trick, _ in tricks_in(against_owl):
        player_led = before["led"] is None
        led, answer = (trick["mine"], trick["theirs"]) if player_led else (trick["theirs"], trick["mine"])
        if suit(answer) != suit(led):
            answers.append((suit(answer) == before["trump"], trick["won"] != player_led))
    assert set(answers) == {(True, True), (False, False)}


def test_the_winner_draws_the_face_up_card_and_the_loser_the_next(against_owl):
    draws = [(before, trick, after) for before, trick, after in tricks_in(against_owl) if before["stockSize"]]
    assert len(draws) == 4
    for before, trick, after in draws:
        mine, theirs = after["hand"], [*after["rivalHand"], after["led"]]
        winner, loser = (mine, theirs) if trick["won"] else (theirs, mine)
        assert before["faceUp"] in winner
        assert before["faceDown"][0] in loser


def test_a_contract_counts_only_when_it_is_met_exactly(host, against_owl):
    made = against_owl[-1]
    assert (made["taken"], made["points"]) == (made["contract"], 2)
    states, _ = play(host, "contracts", play_highest, steps=15)
    missed = [state for state in states if state["dealOver"]]
    assert missed
    assert all(state["taken"] != state["contract"] and state["points"] == 0 for state in missed)


def test_the_rival_keeps_to_its_habits_so_its_plays_give_its_hand_away(against_owl):
    turns = [state for state in against_owl if not state["dealOver"]]
    assert any(state["taken"] == state["contract"] for state in turns), "Owl never changed its habit."
    for state in against_owl:
        assert hand_of(state["rivalHand"]) in hands_that_fit(Deal(state), state)
