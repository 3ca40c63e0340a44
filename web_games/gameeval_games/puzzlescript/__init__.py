"""The puzzlescript pack: levels of PuzzleScript games, played on the engine of an npm package."""
