// The compressed rows of an RGB PNG. The browser's own encoder gives a canvas an alpha channel, which a
// screenshot lacks, and is slower. This one only repeats pixels, with RFC 1951's fixed codes.

const MAX_RUN = 86;
const WINDOW_BYTES = 32768;
const HASH_BITS = 12;
const ADLER_MODULUS = 65521;
const END_OF_BLOCK = 256;
const LONGEST_LENGTH = 285;

function reversed(code, bits) {
  let result = 0;
  for (let bit = 0; bit < bits; bit++) result = (result << 1) | ((code >> bit) & 1);
  return result;
}

/** A symbol's fixed code, shifted left by 4, with its number of bits. */
function fixedCode(symbol) {
  const entry = (code, bits) => (reversed(code, bits) << 4) | bits;
  if (symbol < 144) return entry(symbol + 48, 8);
  if (symbol < 256) return entry(symbol + 256, 9);
  return symbol < 280 ? entry(symbol - 256, 7) : entry(symbol - 88, 8);
}

let symbolCodes;
let distanceCodes;

/** Adler-32 of the rows, each after its filter byte. */
function checksum(pixels, width) {
  let low = 1;
  let high = 0;
  for (let start = 0; start < pixels.length; start += width) {
    high += low;
    // In parts short enough for the sums to stay small integers.
    for (let at = start; at < start + width; ) {
      for (const end = Math.min(at + 512, start + width); at < end; at++) {
        const pixel = pixels[at];
        const red = (pixel >> 16) & 255;
        const green = (pixel >> 8) & 255;
        const blue = pixel & 255;
        high = (high + 3 * (low + red) + 2 * green + blue) | 0;
        low = (low + red + green + blue) | 0;
      }
      low %= ADLER_MODULUS;
      high %= ADLER_MODULUS;
    }
  }
  return (high << 16) | low;
}

function sharedRun(pixels, at, from, most) {
  let count = 0;
  while (count < most && pixels[at + count] === pixels[from + count]) count++;
  return count;
}

class BitWriter {
  length = 0;
  #waiting = 0;
  #count = 0;

  constructor(size) {
    this.bytes = new Uint8Array(size);
  }

  put(value, bits) {
    let waiting = this.#waiting | (value << this.#count);
    let count = this.#count + bits;
    for (; count >= 8; count -= 8, waiting >>= 8) this.bytes[this.length++] = waiting;
    this.#waiting = waiting;
    this.#count = count;
  }

  symbol(symbol) {
    this.put(symbolCodes[symbol] >> 4, symbolCodes[symbol] & 15);
  }

  /** Repeat `length` bytes from `distance` bytes back. */
  repeat(length, distance) {
    const lengthBits = Math.max(0, 29 - Math.clz32(length - 3));
    if (length === 3 * MAX_RUN) this.symbol(LONGEST_LENGTH);
    else {
      this.symbol(257 + 4 * lengthBits + ((length - 3) >> lengthBits));
      this.put((length - 3) & ((1 << lengthBits) - 1), lengthBits);
    }
    const distanceBits = Math.max(0, 30 - Math.clz32(distance - 1));
    this.put(distanceCodes[2 * distanceBits + ((distance - 1) >> distanceBits)], 5);
    this.put((distance - 1) & ((1 << distanceBits) - 1), distanceBits);
  }

  fillByte() {
    this.put(0, -this.#count & 7);
  }
}

/** `seen` has, for each hash of two pixels, the place where they last were. */
function writeRow(writer, pixels, width, start, seen) {
  const end = start + width;
  writer.symbol(0);
  for (let at = start; at < end; ) {
    const pixel = pixels[at];
    const most = Math.min(MAX_RUN, end - at);
    let run = at > start ? sharedRun(pixels, at, at - 1, most) : 0;
    let distance = 3;
    if (run < most && start > 0 && 3 * width < WINDOW_BYTES) {
      const above = sharedRun(pixels, at, at - width, most);
      if (above > run) distance = 3 * width + 1;
      run = Math.max(run, above);
    }
    if (run < 4 && most > 1) {
      const hash = Math.imul(Math.imul(pixel, 31) + pixels[at + 1], 0x9e3779b1) >>> (32 - HASH_BITS);
      const from = seen[hash];
      const row = (from / width) | 0;
      const back = 3 * (at - from) + start / width - row;
      const earlier = sharedRun(pixels, at, from, Math.min(most, (row + 1) * width - from));
      if (earlier > run && back > 0 && back <= WINDOW_BYTES) {
        run = earlier;
        distance = back;
      }
      seen[hash] = at;
    }
    if (run) writer.repeat(3 * run, distance);
    else for (let shift = 16; shift >= 0; shift -= 8) writer.symbol((pixel >> shift) & 255);
    at += run || 1;
  }
}

/** The zlib stream of pixels that are each 0xRRGGBB. Null if it would take over `limit` bytes. */
export function deflatePixels(pixels, width, limit) {
  symbolCodes ??= Int32Array.from({ length: 286 }, (_, symbol) => fixedCode(symbol));
  distanceCodes ??= Int32Array.from({ length: 30 }, (_, symbol) => reversed(symbol, 5));
  const writer = new BitWriter(limit + 4 * width + 16);
  const seen = new Int32Array(1 << HASH_BITS);
  writer.put(0x0178, 16);
  // The last block, with fixed codes.
  writer.put(0b011, 3);
  for (let start = 0; start < pixels.length; start += width) {
    writeRow(writer, pixels, width, start, seen);
    if (writer.length > limit) return null;
  }
  writer.symbol(END_OF_BLOCK);
  writer.fillByte();
  const sum = checksum(pixels, width);
  for (let shift = 24; shift >= 0; shift -= 8) writer.put((sum >> shift) & 255, 8);
  return writer.bytes.subarray(0, writer.length);
}
