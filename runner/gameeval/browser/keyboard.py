"""The keyboard of one page: which keys are down, and which of them repeats."""

from collections.abc import Callable, Collection

from gameeval.browser.input_events import KEY, InputEvent
from gameeval_projections.keys import Key, with_shift

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
# Half a second, and then 30 times a second.
_REPEAT_DELAY_TICKS, _REPEAT_TICKS = 30, 2


class Keyboard:
    """Makes key events, in the order of their ticks. With `repeats`, the key pressed last repeats."""

    def __init__(self, emit: Callable[[InputEvent], None], repeats: bool) -> None:
        self.down: list[Key] = []
        self._emit, self._repeats = emit, repeats
        self._repeating: Key | None = None
        self._repeat_at = 0

    @property
    def modifiers(self) -> int:
        return sum({_MODIFIER_BITS.get(key.key, 0) for key in self.down})

    def press(self, tick: int, keys: Collection[Key]) -> None:
        """Press those of the keys that are up."""
        # Modifiers go down first, so that ["s", "Control"] is the same chord as ["Control", "s"].
        for key in sorted(keys, key=lambda key: key.key not in _MODIFIER_BITS):
            if key in self.down:
                continue
            self.repeat_until(tick)
            self.down.append(key)
            self._send(tick, key)
            if self._repeats and key.key not in (*_MODIFIER_BITS, "CapsLock"):
                self._repeating, self._repeat_at = key, tick + _REPEAT_DELAY_TICKS

    def release(self, tick: int, keys: Collection[Key]) -> None:
        """Release those of the keys that are down, the latest first."""
        for key in [key for key in reversed(self.down) if key in keys]:
            self.repeat_until(tick)
            self.down.remove(key)
            self._send(tick, key)
            if key == self._repeating:
                self._repeating = None

    def repeat_until(self, tick: int) -> None:
        while self._repeating and self._repeat_at < tick:
            self._send(self._repeat_at, self._repeating, autoRepeat=True)
            self._repeat_at += _REPEAT_TICKS

    def end_step(self, ticks: int) -> None:
        self.repeat_until(ticks)
        self._repeat_at -= ticks

    def _send(self, tick: int, key: Key, **fields: bool) -> None:
        shift, is_down = _MODIFIER_BITS["Shift"], key in self.down
        modifiers = self.modifiers | (shift if key.needs_shift else 0)
        shown = with_shift(key) if modifiers & shift else key
        text = shown.text if is_down and modifiers in (0, shift) else ""
        params = {
            "type": "keyUp" if not is_down else "keyDown" if text else "rawKeyDown",
            "key": shown.key,
            "code": key.code,
            "windowsVirtualKeyCode": key.key_code,
            "modifiers": modifiers,
            "location": key.location,
            "isKeypad": key.location == 3,
            "text": text,
        }
        self._emit(InputEvent(tick, KEY, params | fields))
