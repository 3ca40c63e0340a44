"""Gymnasium environments. Importing this registers gameeval/NAME-vN for each bundled game.

gymnasium.make("gameeval.gym:gameeval/fog-maze-v1")
gymnasium.make("gameeval.gym:gameeval/manifest-v1", game="path/to/game.toml")
gymnasium.make_vec("gameeval.gym:gameeval/fog-maze-v1", 8)
"""

from gameeval._util.errors import needing

with needing("gym", "gameeval.gym"):
    from gameeval.gym.env import GameEnv
    from gameeval.gym.registration import register_games

__all__ = ["GameEnv"]

register_games()
