"""What the audit costs: against solver episodes, with nothing released, and as a board grows."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.audit.policy import audit_policy
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_projections.audit.auditor import examine
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.trace import Trace

# The easiest of each game.
TASKS = 3
EPISODES_A_TASK = 3
MOST_EPISODES, MOST_GROWTH = 30, 10
BOARD = Path(__file__).with_name("board")
# The one release of each board: a count, and the secrets themselves once revealed.
RELEASES = {"the count of open cells": ("opened", "true"), "each open cell": ("cells[*].mine", "item.open")}


async def seconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def audit(chromium: Chromium, game: Game) -> tuple[float, list[Vetting]]:
    start = time.perf_counter()
    vettings = [await audit_policy(chromium, game, task, always_twins=True) for task in game.tasks[:TASKS]]
    if doubts := [reason for vetting in vettings for reason in vetting.reasons]:
        raise SystemExit(f"{game.name} is not clean: {doubts[0]}")
    return time.perf_counter() - start, vettings


async def fog_maze(chromium: Chromium) -> float:
    """Print fog-maze's figures, and give the seconds of one solver episode."""
    game = load_game("fog-maze")
    solver = find_agent("solver", game)
    await audit_policy(chromium, game, game.task())
    audited, vettings = await audit(chromium, game)
    plans = [
        EpisodePlan(game, task, episode_seeds("benchmark", game.name, task.id, number), vetting=vetting)
        for task, vetting in zip(game.tasks[:TASKS], vettings, strict=True)
        for number in range(EPISODES_A_TASK)
    ]
    alone, judged, traces = [], [], [Trace() for _ in plans]
    for plan, trace in zip(plans, traces, strict=True):
        alone.append(await seconds(play_episode(chromium, plan, solver, [trace])))
        judged.append(await seconds(play_episode(chromium, plan, solver, [], EpisodeTwins(chromium, plan))))
    start = time.process_time()
    for trace in traces:
        examine(trace)
    a_step = (time.process_time() - start) / sum(len(trace.steps) for trace in traces)
    episode = statistics.mean(alone)
    print(f"A solver episode of fog-maze, with screenshots: {episode:.2f} s (mean of {len(alone)})")
    print(
        f"Auditing its tasks: {audited:.2f} s, or {audited / episode:.1f} episodes (at most {MOST_EPISODES})"
    )
    print(f"An episode with its own twins: {sum(judged) / sum(alone):.1f} times as long")
    print(f"Provenance and value search: {a_step * 1e6:.0f} µs a step")
    return episode


async def no_releases(chromium: Chromium, episode: float) -> None:
    games = [game for game in map(load_game, list_games()) if not game.policy.release]
    total = sum([(await audit(chromium, game))[0] for game in games])
    each = total / len(games)
    print(
        f"The mean of {len(games)} games that release nothing: {each:.1f} s, or {each / episode:.1f} episodes"
    )


async def boards(chromium: Chromium, folder: Path) -> None:
    (folder / "index.html").write_bytes((BOARD / "index.html").read_bytes())
    for name, (field, when) in RELEASES.items():
        times = []
        for side in (10, 32):
            manifest = (BOARD / "game.toml").read_text(encoding="utf-8").replace("?10", f"?{side}")
            rule = f'fields = ["{field}"]\nwhen = "{when}"\n'
            (folder / "game.toml").write_text(manifest + rule, encoding="utf-8")
            times.append((await audit(chromium, load_game(folder)))[0])
        small, large = times
        growth = f"{large / small:.1f} times (at most {MOST_GROWTH})"
        print(f"A board that releases {name}: {small:.1f} s at 10 by 10, {large:.1f} s at 32 by 32, {growth}")


async def main() -> None:
    async with Chromium() as chromium:
        await no_releases(chromium, await fog_maze(chromium))
        with tempfile.TemporaryDirectory() as folder:
            await boards(chromium, Path(folder))


if __name__ == "__main__":
    asyncio.run(main())
