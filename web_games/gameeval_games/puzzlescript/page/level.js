/** The places of a game's levels in its list of screens, which also holds its messages. */
export function levelPositions(screens) {
  return screens.flatMap((screen, position) => (screen.cells ? [position] : []));
}

/**
 * One level in play, with no way to another. The engine plays each turn and decides the win.
 *
 * This adds what PuzzleScript does around a turn and the engine does not: the `restart` command,
 * `require_player_movement`, `again` after a message, and an undo that passes over turns that changed nothing.
 */
export class Level {
  won = false;
  /** Whether the `again` turns have come back to an earlier position, and so will not end. */
  isLooping = false;
  /** What the game's rules have said since the last press. */
  messages = new Set();
  #engine;
  #needsMovement;
  #history = [];
  #checkpoint = null;
  #seen = new Set();

  /** `tree` is the script as the engine's parser gives it, and `position` one of `levelPositions`. */
  constructor({ AstBuilder, LevelEngine }, script, tree, position) {
    this.game = new AstBuilder(script).build(tree);
    // The engine's own record of this setting is inverted.
    this.#needsMovement = tree.metadata.some(({ type }) => type === "REQUIRE_PLAYER_MOVEMENT");
    const { messages } = this;
    // Only an override sees the turn that `run_rules_on_level_start` plays.
    const Engine = class extends LevelEngine {
      tick() {
        const turn = super.tick();
        if (turn.messageToShow) messages.add(turn.messageToShow);
        return turn;
      }
    };
    this.#engine = new Engine(this.game);
    this.#engine.setLevel(position);
    /** The rows of the engine's cells. */
    this.rows = this.#engine.getCurrentLevel().getCells();
  }

  /** Whether an `again` turn is due. Until there is none, only undo and restart are heard. */
  get isBusy() {
    return !this.won && this.#engine.hasAgain();
  }

  /** Which of action, undo and restart the game allows. */
  get extraButtons() {
    const { noAction, noUndo, noRestart } = this.game.metadata;
    return [!noAction && "action", !noUndo && "undo", !noRestart && "restart"].filter(Boolean);
  }

  /** The cells that hold a player, column by column, as PuzzleScript orders them. */
  get playerCells() {
    const player = this.game.getPlayer();
    const cells = this.rows.flat().filter((cell) => player.matchesCell(cell));
    return cells.sort((a, b) => a.colIndex - b.colIndex);
  }

  /** Press "up", "down", "left", "right", "action", "undo" or "restart". */
  press(button) {
    const isMove = button !== "undo" && button !== "restart";
    const isAllowed = ["up", "down", "left", "right", ...this.extraButtons].includes(button);
    if (this.won || !isAllowed || (isMove && this.isBusy)) return;
    const before = this.#engine.createSnapshot();
    this.#checkpoint ??= before;
    this.messages.clear();
    this.#seen.clear();
    if (button === "undo") {
      this.#undo(before);
      return;
    }
    this.#history.push(before);
    if (isMove) this.#turn(before, button);
    else this.#restore(this.#checkpoint);
  }

  /** Play the `again` turn that is due. */
  advance() {
    const before = this.#engine.createSnapshot();
    const key = positionKey(before);
    this.isLooping ||= this.#seen.has(key);
    this.#seen.add(key);
    this.#turn(before, null);
    this.isLooping &&= this.isBusy;
  }

  #turn(before, button) {
    const engine = this.#engine;
    const players = button && this.#needsMovement ? this.playerCells : [];
    if (button) engine.press(button.toUpperCase());
    const turn = engine.tick();
    if (players.length && players.every((cell) => this.game.getPlayer().matchesCell(cell))) {
      this.messages.clear();
      this.#restore(before);
    } else if (turn.hasRestart) {
      this.#restore(this.#checkpoint ?? before);
    } else if (!button && !turn.changedCells.size && !turn.mutations.size) {
      // When an `again` turn is cancelled, the engine goes back to before the press, not before that turn.
      this.#restore(before);
    } else {
      this.won = turn.isWinning;
      if (turn.hasCheckpoint) this.#checkpoint = engine.createSnapshot();
      if (turn.messageToShow && turn.changedCells.size) engine.hasAgainThatNeedsToRun = asksAgain(turn);
    }
  }

  #undo(current) {
    const key = positionKey(current);
    let earlier = this.#history.pop();
    while (this.#history.length && positionKey(earlier) === key) earlier = this.#history.pop();
    if (earlier) this.#restore(earlier);
  }

  #restore(snapshot) {
    for (const cell of this.rows.flat()) cell.fromSnapshot(snapshot[cell.rowIndex][cell.colIndex]);
    this.#engine.hasAgainThatNeedsToRun = false;
    this.isLooping = false;
  }
}

function asksAgain(turn) {
  return [...turn.mutations].some(
    (change) => !change.hasCell() && change.getCommand().type === "COMMAND_AGAIN",
  );
}

/** Text that is the same for two snapshots only if every cell holds the same objects. */
export function positionKey(snapshot) {
  const cellKey = (sprites) => Array.from(sprites, (sprite) => sprite.allSpritesBitSetIndex).sort();
  return snapshot.flat().map(cellKey).join(";");
}
