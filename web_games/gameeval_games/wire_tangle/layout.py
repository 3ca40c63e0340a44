"""Places the pegs so that no wire is shorted. A place is a complex number, from the middle of the board."""

from cmath import rect
from collections.abc import Iterator
from itertools import combinations
from math import tau

from gameeval_games.wire_tangle.embedding import Face, find_faces

Wire = tuple[int, int]

HALF_WIDTH, HALF_HEIGHT = 292, 192
# What the game demands, with room for rounding to whole pixels.
WIRE_CLEARANCE = 16
PEG_SPACING = 30
# Pushes aim this much further than is needed, or they would fade before they got there.
OVERSHOOT = 8
SETTLING_ROUNDS = 100
SPREADING_ROUNDS = 300


def layouts(count: int, wires: list[Wire], reach: float) -> Iterator[list[complex]]:
    """Layouts with no short and no wire longer than `reach`. Each has another face on the outside."""
    faces = find_faces(count, wires)
    for outside in sorted(faces, key=len, reverse=True):
        places = _stretch_over_ring(count, faces, outside)
        if _spread(places, wires, reach):
            yield places


def _stretch_over_ring(count: int, faces: list[Face], outside: Face) -> list[complex]:
    """Tutte's drawing: one face on a ring, and every other peg in the middle of the faces round it."""
    places = [0j] * count
    for index, peg in enumerate(outside):
        spot = rect(1, tau * index / len(outside))
        places[peg] = complex(spot.real * HALF_WIDTH, spot.imag * HALF_HEIGHT)
    inner = {peg: [face for face in faces if peg in face] for peg in range(count) if peg not in outside}
    for _ in range(SETTLING_ROUNDS):
        for peg, around in inner.items():
            middles = [sum(places[corner] for corner in face) / len(face) for face in around]
            beside = [places[face[face.index(peg) - 1]] for face in around]
            places[peg] = sum(middles + beside) / (2 * len(around))
    return places


def _spread(places: list[complex], wires: list[Wire], reach: float) -> bool:
    """Push pegs off wires and each other, and pull long wires in. Gives whether that cleared every short."""
    for _ in range(SPREADING_ROUNDS):
        pushes = [0j] * len(places)
        # No peg moves as far as half way to a wire, so nothing ever crosses.
        strides = [float(PEG_SPACING)] * len(places)
        is_clear = True
        for a, b in wires:
            span = places[b] - places[a]
            is_clear &= abs(span) < reach - 2
            pull = span / abs(span) * max(0, abs(span) - reach + OVERSHOOT)
            pushes[a] += pull / 4
            pushes[b] -= pull / 4
            for peg, place in enumerate(places):
                if peg in (a, b):
                    continue
                part = max(0, min(1, ((place - places[a]) / span).real))
                away = place - places[a] - part * span
                gap = abs(away) or 1e-9
                if gap > 3 * PEG_SPACING:
                    continue
                is_clear &= gap > WIRE_CLEARANCE
                # It grows without limit as the gap closes, so no other push can squeeze the peg through.
                room = WIRE_CLEARANCE + OVERSHOOT
                push = away / gap * max(0, room - gap) * room / gap
                for moved, share in ((peg, 1), (a, part - 1), (b, -part)):
                    pushes[moved] += share * push / 3
                    strides[moved] = min(strides[moved], gap / 3)
        for a, b in combinations(range(len(places)), 2):
            away = places[a] - places[b]
            is_clear &= abs(away) > PEG_SPACING
            push = away / abs(away) * max(0, PEG_SPACING + OVERSHOOT - abs(away))
            pushes[a] += push / 2
            pushes[b] -= push / 2
        if is_clear:
            return True
        for peg, push in enumerate(pushes):
            if push:
                places[peg] = _on_board(places[peg] + push * min(1, strides[peg] / abs(push)))
    return False


def _on_board(place: complex) -> complex:
    x = max(-HALF_WIDTH, min(HALF_WIDTH, place.real))
    return complex(x, max(-HALF_HEIGHT, min(HALF_HEIGHT, place.imag)))
