"""The ids under which Gymnasium knows the environments."""

from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from gameeval_games.catalogue import bundled_data


class _SpecArguments(dict[str, Any]):
    """A spec's arguments, which keep `make_vec(id, wrappers=…)` on Gymnasium's own vector.

    It would refuse `wrappers` and `vector_kwargs` for an id that has a native one. It looks for both here,
    in its own copy of the spec, before it chooses.
    """

    spec: EnvSpec

    def pop(self, key: str, *default: Any) -> Any:
        value = super().pop(key, *default)
        if value and key in ("wrappers", "vector_kwargs"):
            self.spec.vector_entry_point = None
        return value


def register_games() -> None:
    named = {f"{it['name']}-v{it['version']}": {"game": it["name"]} for it in bundled_data()}
    for name, given in {"manifest-v1": {}, **named}.items():
        gymnasium.register(
            f"gameeval/{name}", "gameeval.gym:GameEnv", vector_entry_point="gameeval.gym.vector:GameVectorEnv"
        )
        spec = gymnasium.spec(f"gameeval/{name}")
        spec.kwargs = arguments = _SpecArguments(given)
        arguments.spec = spec
