"""The rules of game.js and raiders.js that the players need in order to look ahead."""

LEFT, RIGHT = 32, 608
SHIP_Y, SHIP_SPEED, SHIP_REACH = 420, 5, 16
BOLT_SPEED, BOMB_SPEED = 12, 4
STEP_TICKS, SWAY_TICKS = 6, 240
MOVES = (0, -1, 1)
STEPS_AHEAD = 4
SWAY = {"weaver": 50, "flagship": 70}
FALL_SPEED = {"dart": 1.6, "weaver": 1.3, "splitter": 1.1, "shard": 1.1, "mirror": 1.2}


def is_safe(x: float, move: int, bombs: list[dict[str, float]], step: int = 0) -> bool:
    """Whether the ship can make this move and then go on dodging."""
    for tick in range(step * STEP_TICKS + 1, (step + 1) * STEP_TICKS + 1):
        x = min(max(x + move * SHIP_SPEED, LEFT), RIGHT)
        for bomb in bombs:
            is_level = abs(bomb["y"] + BOMB_SPEED * tick - SHIP_Y) <= 12
            if is_level and abs(bomb["x"] + bomb["drift"] * tick - x) <= SHIP_REACH:
                return False
    return step == STEPS_AHEAD or any(is_safe(x, following, bombs, step + 1) for following in MOVES)
