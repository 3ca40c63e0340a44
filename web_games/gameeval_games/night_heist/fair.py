"""Follows the arrows from safe to safe, and weighs each move's gain against the risk of being cornered."""

from typing import Any

from gameeval_games.night_heist.forecast import Forecaster, Future, bits_of, spread
from gameeval_games.night_heist.rules import Museum, tile_of
from gameeval_games.solving import Tile, neighbours

TURNS_AHEAD = 7
FUTURES = 32
# Costs are in turns. A scare is a future that the thief survives only if he guesses the guards' turns.
CAPTURE_COST = 300
SCARES_PER_CAPTURE = 30
# Without a cost for each tile still to go, waiting would often look as good as walking.
DISTANCE_COST = 0.3
OPENING_GAIN = 3


class _Errand:
    """The way to one goal: a safe, the vault or the exit."""

    def __init__(self, museum: Museum, goal: Tile) -> None:
        self._museum = museum
        self._goal = goal
        self._steps = {
            tile: [tile, *(near for _, near in neighbours(tile) if near in museum.walkable)]
            for tile in museum.walkable
        }
        self._turns = self._count_turns()
        self._free = [bits_of(museum.walkable - museum.lasers_after(phase)) for phase in range(museum.period)]
        # For each phase of the lasers, the tiles at each distance from the goal.
        self._rings = [[0] * (max(self._turns.values()) + 1) for _ in range(museum.period)]
        for (tile, phase), distance in self._turns.items():
            self._rings[phase][distance] |= bits_of([tile])

    def turns(self, tile: Tile, turn: int) -> int:
        """How long the way is from `tile` without guards."""
        return self._turns[tile, turn % self._museum.period]

    def choose(self, player: Tile, turn: int, crosses: set[Tile], futures: list[Future], stake: int) -> str:
        """The move that costs least over all of `futures`, if being cornered costs `stake`."""
        ends, costs = {}, {}
        for name, target in [*neighbours(player), ("stay", player)]:
            opens = target == self._goal and target not in self._museum.walkable
            end = player if opens else target
            if end in self._museum.walkable and end not in crosses:
                if end == self._goal:
                    return name
                ends[name] = bits_of([end])
                costs[name] = DISTANCE_COST * self.turns(end, turn + 1) - OPENING_GAIN * opens

        free = [self._free[(turn + 1 + ahead) % self._museum.period] for ahead in range(TURNS_AHEAD)]
        for future in futures:
            safe = _survivable(free, future.covered)
            surely_safe = _survivable(free, future.threatened)
            for name, place in ends.items():
                cost: float = stake + self.turns(player, turn) + TURNS_AHEAD
                if spread(place) & safe[0]:
                    cost = self._turns_through(place, turn + 1, safe)
                if not spread(place) & surely_safe[0]:
                    cost += stake / SCARES_PER_CAPTURE
                costs[name] += cost / len(futures)
        # Cornered, he waits, which drops a smoke bomb if he has one.
        return min(costs, key=costs.__getitem__, default="stay")

    def _turns_through(self, places: int, turn: int, safe: list[int]) -> int:
        """How long the way is from `places`, keeping to the tiles that are `safe` at each turn."""
        for ahead, tiles in enumerate(safe):
            if places & self._rings[0][0]:
                return ahead
            places = spread(places) & tiles
        rings = self._rings[(turn + len(safe)) % self._museum.period]
        return len(safe) + next(distance for distance, ring in enumerate(rings) if places & ring)

    def _count_turns(self) -> dict[tuple[Tile, int], int]:
        museum = self._museum
        beside = [tile for _, tile in neighbours(self._goal) if tile in museum.walkable]
        ends = [self._goal] if self._goal in museum.walkable else beside
        turns = {(end, phase): 0 for end in ends for phase in range(museum.period)}
        queue = list(turns)
        for tile, phase in queue:
            if tile in museum.lasers_after(phase - 1):
                continue
            for source in self._steps[tile]:
                earlier = (source, (phase - 1) % museum.period)
                if earlier not in turns:
                    turns[earlier] = turns[tile, phase] + 1
                    queue.append(earlier)
        return turns


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._errands: dict[Tile, _Errand] = {}

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not self._errands:
            self._survey(state)
        player, turn = tile_of(state["player"]), state["turn"]
        errand = min(
            (self._errands[goal] for goal in _goals(state)), key=lambda errand: errand.turns(player, turn)
        )
        crosses = set() if state.get("smokeTurns") else set(map(tile_of, state["visible"]["crosses"]))
        # The more bombs he has left, the less it costs to be cornered.
        stake = CAPTURE_COST // (1 + 2 * state.get("smokeBombs", 0))
        futures = self._forecaster.futures(state["visible"], FUTURES, TURNS_AHEAD)
        for future in futures:
            for ahead in range(state.get("smokeTurns", 0) - 1):
                future.covered[ahead] = future.threatened[ahead] = 0
        return {"type": "control", "name": errand.choose(player, turn, crosses, futures, stake)}

    def _survey(self, state: dict[str, Any]) -> None:
        museum = Museum(state)
        self._forecaster = Forecaster(museum)
        places = [state["entry"], *state["safes"], *([state["vault"]] if "vault" in state else [])]
        self._errands = {goal: _Errand(museum, goal) for goal in map(tile_of, places)}


def _survivable(free: list[int], covered: list[int]) -> list[int]:
    """For each turn, the tiles from which the thief can stay free to the last."""
    safe = [free[-1] & ~covered[-1]]
    for tiles, danger in zip(free[-2::-1], covered[-2::-1], strict=True):
        safe.append(spread(safe[-1]) & tiles & ~danger)
    return safe[::-1]


def _goals(state: dict[str, Any]) -> list[Tile]:
    """The exit, the vault, or the shut safes that every arrow so far points at."""
    if state["hasGem"]:
        return [tile_of(state["entry"])]
    if state.get("hasKey"):
        return [tile_of(state["vault"])]
    notes = [(tile_of(safe), tile_of(safe["contents"]["arrow"])) for safe in state["safes"] if safe["open"]]
    shut = [tile_of(safe) for safe in state["safes"] if not safe["open"]]
    return [safe for safe in shut if all(_points_at(safe, *note) for note in notes)]


def _points_at(target: Tile, source: Tile, arrow: Tile) -> bool:
    dx, dy = target[0] - source[0], target[1] - source[1]
    return dx * arrow[0] + dy * arrow[1] == max(abs(dx), abs(dy))
