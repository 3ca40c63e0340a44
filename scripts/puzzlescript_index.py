"""Writes the index of the puzzlescript pack, and prints what it leaves out. It needs node 20.19 or later.

Every recorded solution is played in node, with the page's own turn logic. Afterwards, run
puzzlescript_play.py to show that each task is won in the browser too.
"""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from gameeval_games.npm import fetch
from gameeval_games.puzzlescript import package
from gameeval_games.puzzlescript.index import INDEX_PATH, GameFacts, LevelFacts

SURVEY = Path(__file__).with_name("puzzlescript_survey.js")
# What replaying cannot find, by the game's folder.
LEFT_OUT = {
    "bubble-butler": "can be skipped",
    "dungeon-janitor": "chance",
    "fish-friend": "mostly dialogue",
    "ice-cream-stick": "too faint",
    "kettle": "coarse text",
}


def survey() -> list[dict[str, Any]]:
    """For each game with a recorded solution, each such level with its facts or its fault."""
    root = fetch(package.PACKAGE)
    folders = sorted(path.stem for path in root.glob("game-solutions/*.json"))
    games = [
        {
            "folder": folder,
            "script": package.script(folder),
            "original": (root / "games" / folder / "script.txt").read_text("utf-8"),
            "solutions": solutions,
            "leftOut": LEFT_OUT.get(folder),
        }
        for folder in folders
        if any((solutions := package.solutions(folder)).values())
    ]
    request = json.dumps({"sources": package.engine_sources(), "games": games})
    done = subprocess.run(["node", SURVEY], input=request.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def build_index(games: list[dict[str, Any]]) -> dict[str, GameFacts]:
    index = {}
    for game in games:
        if kept := [level for level in game["levels"] if "fault" not in level]:
            # The package writes an apostrophe as a hyphen.
            index[game["folder"].replace("-s-", "s-")] = GameFacts(
                title=game["title"],
                author=game["author"],
                folder=game["folder"],
                buttons=kept[0]["buttons"],
                levels=[
                    LevelFacts(number=level["number"], position=level["position"], moves=level["moves"])
                    for level in kept
                ],
            )
    return dict(sorted(index.items()))


def write_index(games: list[dict[str, Any]]) -> None:
    index = build_index(games)
    lines = [f"{json.dumps(name)}: {json.dumps(facts, ensure_ascii=False)}" for name, facts in index.items()]
    INDEX_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    outcomes = [[level.get("fault", "kept") for level in game["levels"]] for game in games]
    print(f"{sum(map(len, outcomes))} levels of {sum(map(bool, outcomes))} games have a recorded solution.")
    for outcome, count in Counter(outcome for game in outcomes for outcome in game).most_common():
        print(f"{outcome}: {count} levels of {sum(outcome in game for game in outcomes)} games")


if __name__ == "__main__":
    write_index(survey())
