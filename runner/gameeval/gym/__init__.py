"""Gymnasium environments. Importing this registers gameeval/NAME-vN for each bundled game.

gymnasium.make("gameeval.gym:gameeval/fog-maze-v1")
gymnasium.make("gameeval.gym:gameeval/manifest-v1", game="path/to/game.toml")
"""

from gameeval._util.errors import needing
from gameeval_games.catalogue import bundled_data

with needing("gym", "gameeval.gym"):
    import gymnasium

from gameeval.gym.env import GameEnv

__all__ = ["GameEnv"]


def _register() -> None:
    entry_point = "gameeval.gym:GameEnv"
    gymnasium.register("gameeval/manifest-v1", entry_point)
    for manifest in bundled_data():
        name, version = manifest["name"], manifest["version"]
        gymnasium.register(f"gameeval/{name}-v{version}", entry_point, kwargs={"game": name})


_register()
