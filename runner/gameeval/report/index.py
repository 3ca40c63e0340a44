"""What the report's first page shows: the summary, a line for each episode, and where the runs came from."""

from collections.abc import Mapping, Sequence

from gameeval._util.grouping import grouped
from gameeval._util.text import count
from gameeval.browser.fonts import fonts_hash
from gameeval.report.names import EpisodeKey, Names
from gameeval.results.collect import run_names
from gameeval.results.entries import Entry, TaskKey
from gameeval.results.pairs import by_level
from gameeval.results.summary import Summary, game_labels
from gameeval.store.folder import RunFolder
from gameeval.store.records import RunManifest, TaskVetting
from gameeval_projections.models import Json

_HASH_DIGITS = 12
_CLOCKS = {"paused": "paused while the agent thinks", "real-time": "real time", "live": "live"}


def index(
    runs: Sequence[RunFolder],
    episodes: Sequence[tuple[EpisodeKey, Entry]],
    summary: Summary,
    public_names: Names | None,
) -> dict[str, Json]:
    """The first page's data. With `public_names`, it is that of a public report."""
    public = public_names is not None
    names, titles = run_names(runs), [run.manifest.name for run in runs]
    if public_names:
        names, titles = list(map(public_names.run, names)), list(map(public_names.masked, titles))
    # An episode's key is its batch's with its number, so the rest need be written only once.
    batches = {batch: place for place, batch in enumerate(dict.fromkeys(key[:-1] for key, _ in episodes))}
    return {
        "title": " + ".join(dict.fromkeys(titles)),
        "public": public,
        "summary": summary.model_dump(mode="json"),
        "batches": list(batches),
        "episodes": _episodes(episodes, batches, summary),
        "runs": [
            {
                "name": name,
                "created": run.manifest.created.isoformat(),
                "facts": _facts(run.manifest, public) + ([] if public else _private_facts(run)),
            }
            for name, run in zip(names, runs, strict=True)
        ],
    }


def _episodes(
    episodes: Sequence[tuple[EpisodeKey, Entry]],
    batches: Mapping[tuple[str, str, str, str], int],
    summary: Summary,
) -> list[dict[str, Json]]:
    """A row for each episode.

    `level` is a serial number that episodes on the same seeds share, and tells nothing of the seeds.
    `isPaired` marks the one try of an agent's at a level that the paired differences count.
    """
    entries = [entry for _, entry in episodes]
    groups = grouped(entries, lambda entry: entry.agent_key).values()
    paired = {id(entry) for group in groups for entry in by_level(group).values()}
    standings = {row.agent_key: place for place, row in enumerate(summary.standings)}
    labels = game_labels(entries)
    levels: dict[tuple[TaskKey, str], int] = {}

    def level(entry: Entry) -> int | None:
        return levels.setdefault(entry.level, len(levels)) if entry.level else None

    return [
        {
            "id": number,
            "batch": batches[key[:-1]],
            "standing": standings[entry.agent_key],
            "game": labels[entry.task_key],
            "task": entry.task,
            "episode": entry.episode,
            "level": level(entry),
            "isPaired": id(entry) in paired,
            "status": entry.result.status if entry.result else "unplayed",
            "boundary": entry.boundary,
            "unrepeatable": bool(entry.result and entry.result.unrepeatable),
            "steps": entry.result and entry.result.steps,
            "progress": entry.scored and entry.scored.progress,
            "score": entry.scored and entry.scored.score,
        }
        for number, (key, entry) in enumerate(episodes)
    ]


def _facts(manifest: RunManifest, public: bool) -> list[tuple[str, str]]:
    games = [
        f"{game.name} v{game.version}: manifest {game.manifest_hash[:_HASH_DIGITS]}, "
        f"policy {game.policy_hash[:_HASH_DIGITS]}"
        for game in manifest.games
    ]
    credited = [f"{game.name}: {game.credit}" for game in manifest.games if game.credit]
    twins = [_twins(task, public) for task in manifest.vettings if _is_worth_listing(task)]
    return [
        ("Started", f"{manifest.created:%Y-%m-%d %H:%M %Z}"),
        ("Game clock", _CLOCKS[manifest.mode]),
        ("Browser", manifest.browser or "not recorded"),
        ("Fonts", _fonts(manifest)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in manifest.versions.items())),
        ("Games", "\n".join(games)),
        *([("Credits", "\n".join(credited))] if credited else []),
        ("Twin worlds", "\n".join(twins) or "none played"),
    ]


def _fonts(manifest: RunManifest) -> str:
    fonts = manifest.fonts
    return "not recorded" if fonts is None else f"{count(len(fonts), 'file')}, set {fonts_hash(fonts)}"


def _is_worth_listing(task: TaskVetting) -> bool:
    vetting = task.vetting
    return "twins" in vetting.checks or vetting.hides_nothing or vetting.verdict in ("leak", "inconclusive")


def _twins(task: TaskVetting, public: bool) -> str:
    vetting = task.vetting
    compared = [f"{row.steps} steps compared for {row.secret}" for row in vetting.coverage if row.pairs]
    stated = ["stated to hide nothing"] if vetting.hides_nothing else []
    line = ", ".join([f"{task.game}/{task.task}: {vetting.verdict}", *compared, *stated])
    if public:
        return "\n".join([f"{line}.", *(f"{claim.path}: {claim.status}" for claim in vetting.claims)])
    return "\n".join(dict.fromkeys([f"{line}.", *vetting.reasons, *map(str, vetting.claims)]))


def _private_facts(run: RunFolder) -> list[tuple[str, str]]:
    agents = []
    for agent in run.manifest.agents:
        settings = (f"{name} = {value}" for name, value in agent.settings.items())
        agents.append(", ".join([f"{agent.name}: {agent.agent}", *settings]))
    return [
        ("Agents", "\n".join(agents)),
        ("Seed", run.manifest.seed or "one for each episode"),
        ("Folder", str(run.path.resolve())),
    ]
