// A specimen is a row of pieces, each given by its number in the tray.

export const ROW_LENGTH = 4;

/** The traits that a piece can have, by attribute. */
export const ATTRIBUTES = {
  colour: ["red", "yellow", "blue"],
  shape: ["round", "square", "triangular"],
  size: ["large", "small"],
};

export const TRAITS = Object.values(ATTRIBUTES).flat();

/** Every piece, in the tray's reading order. */
export const PIECES = ATTRIBUTES.colour.flatMap((colour) =>
  ATTRIBUTES.shape.flatMap((shape) => ATTRIBUTES.size.map((size) => ({ colour, shape, size }))),
);

/** The number of the piece that has these traits. */
export function pieceWith(colour, shape, size) {
  return PIECES.findIndex((piece) => piece.colour === colour && piece.shape === shape && piece.size === size);
}

export function hasTrait(number, trait) {
  const { colour, shape, size } = PIECES[number];
  return trait === colour || trait === shape || trait === size;
}
