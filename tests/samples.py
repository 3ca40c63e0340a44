"""Small pictures and sounds for test games."""

import io
import wave

from PIL import Image


def image(*colors, kind="PNG"):
    first, *rest = (Image.new("RGB", (40, 40), color) for color in colors)
    first.save(output := io.BytesIO(), kind, save_all=bool(rest), append_images=rest, duration=20, loop=0)
    return output.getvalue()


def sound(seconds):
    with wave.open(output := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * int(8000 * seconds))
    return output.getvalue()


# An audio worklet that makes one level, and says which.
WORKLET = """registerProcessor("%s", class extends AudioWorkletProcessor {
  level = %s;
  process(_, [[samples]]) { samples.fill(this.level); this.port.postMessage([this.level, sampleRate > 0]) }
})"""
FILES = {
    "a.png": image("red"),
    "a.gif": image("red", "blue", kind="GIF"),
    "a.wav": sound(0.15),
    "long.wav": sound(1),
    "a.json": "1",
    "a.css": "#box { width: 50px }",
    "empty.js": "",
    "worklet.js": WORKLET % ("plain", "0.5"),
    "importing-worklet.js": "import { level } from './level.js';" + WORKLET % ("importing", "level"),
    "level.js": "export const level = 0.25",
}
