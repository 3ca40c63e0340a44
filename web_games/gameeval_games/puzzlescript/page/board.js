const MAX_CELL_SIZE = 80;

/** A function that draws the part of the level that the game shows, at the largest whole scale that fits. */
export function boardPainter(canvas, level) {
  const { game, rows } = level;
  const { flickscreen, zoomscreen, backgroundColor } = game.metadata;
  const screen = flickscreen ?? zoomscreen;
  const width = Math.min(screen?.width ?? Infinity, rows[0].length);
  const height = Math.min(screen?.height ?? Infinity, rows.length);
  const pixels = game.getSpriteSize().spriteWidth;
  const room = Math.min(canvas.width / width, canvas.height / height, MAX_CELL_SIZE);
  const scale = Math.floor(room / pixels);
  const size = scale * pixels;
  const left = Math.floor((canvas.width - width * size) / 2);
  const top = Math.floor((canvas.height - height * size) / 2);
  const ctx = canvas.getContext("2d");
  const floor = defaultFloor(level);
  const tiles = new Map();
  let corner = { x: 0, y: 0 };

  function followPlayer() {
    const [player] = screen ? level.playerCells : [];
    if (!player) return;
    const start = (at, shown, total) =>
      flickscreen ? at - (at % shown) : Math.max(0, Math.min(at - Math.floor(shown / 2), total - shown));
    corner = {
      x: start(player.colIndex, width, rows[0].length),
      y: start(player.rowIndex, height, rows.length),
    };
  }

  function tile(cell) {
    const sprites = cell.getSprites().reverse();
    if (!cell.getSpriteByCollisionLayer(floor.getCollisionLayer())) sprites.unshift(floor);
    const key = sprites.map((sprite) => sprite.allSpritesBitSetIndex).join();
    if (!tiles.has(key)) tiles.set(key, paintTile(sprites, pixels, scale));
    return tiles.get(key);
  }

  return () => {
    followPlayer();
    ctx.clearRect(0, 0, canvas.width, canvas.height);
    ctx.fillStyle = backgroundColor?.isTransparent() === false ? backgroundColor.toHex() : "#000";
    ctx.fillRect(0, 0, canvas.width, canvas.height);
    for (const [y, row] of rows.slice(corner.y, corner.y + height).entries()) {
      for (const [x, cell] of row.slice(corner.x, corner.x + width).entries()) {
        ctx.drawImage(tile(cell), left + x * size, top + y * size);
      }
    }
  };
}

/** Where Background names several objects, PuzzleScript floors the other cells with the level's first. */
function defaultFloor({ game, rows }) {
  const only = game.getMagicBackgroundSprite();
  if (only) return only;
  const [first] = game.getTileByName("background").getSprites();
  const byColumn = rows.flat().sort((a, b) => a.colIndex - b.colIndex);
  const floors = byColumn.map((cell) => cell.getSpriteByCollisionLayer(first.getCollisionLayer()));
  return floors.find(Boolean) ?? first;
}

/** A canvas of one cell. `sprites` has the lowest layer first. */
function paintTile(sprites, pixels, scale) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = pixels * scale;
  const ctx = canvas.getContext("2d");
  for (const sprite of sprites) {
    for (const [y, row] of sprite.getPixels(pixels, pixels).entries()) {
      for (const [x, color] of row.entries()) {
        if (color.isTransparent()) continue;
        ctx.fillStyle = color.toHex();
        ctx.fillRect(x * scale, y * scale, scale, scale);
      }
    }
  }
  return canvas;
}
