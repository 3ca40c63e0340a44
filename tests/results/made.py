"""Entries and run folders made without a browser, through the real gate and the real records."""

import hashlib
import io
import json
from functools import cache

from PIL import Image

from gameeval.agents.kinds import BASELINES
from gameeval.engine.seeds import episode_seeds
from gameeval.results.entries import Entry
from gameeval.store.folder import EPISODE_FILE, MANIFEST_FILE, episode_folder
from gameeval.store.records import AgentRecord, Batch, EpisodeRecord, GameRecord, RunManifest
from gameeval.store.revisions import world_of
from gameeval.store.traces import AGENT_FILE, HOST_FILE, frame_path
from gameeval_projections.actions import ActionSpace, Click
from gameeval_projections.gate import Gate
from gameeval_projections.host import ActionReceipt, HostStep
from gameeval_projections.policy import Policy
from gameeval_projections.trace import EpisodeHeader, EpisodeResult, StepRecord, StreamRecord

SEED = "5eed0fa11d1ce5ca57"
REVEAL_STEP = 3
POLICY = Policy(
    secrets=[{"path": "chest", "revealed_when": "state.seen"}],
    release=[{"channel": "observe", "fields": ["chest"], "when": "state.seen", "source": "screen"}],
)


def result(status="success", game="maze", task="find", episode=0, **fields):
    won = status == "success"
    usual = {"progress": float(won), "score": float(won), "steps": 2, "ticks": 12, "boundary": "clean"}
    return EpisodeResult(
        game=game,
        task=task,
        episode=episode,
        status=status,
        success=won,
        checks=["isolation"],
        **usual | fields,
    )


def entries(agent, outcomes, game="maze", task="find", seed="a", plan=None, **fields):
    """An outcome is a status, a score for a lost game, a result's fields, or None for one not played."""
    made = []
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, int | float):
            outcome = {"status": "failure", "score": outcome}
        own = {"status": outcome} if isinstance(outcome, str) else outcome
        made.append(
            Entry(
                agent=agent,
                game=game,
                task=task,
                episode=number,
                result=own and result(game=game, task=task, episode=number, **fields | own),
                world=f"{seed}{number}",
                baseline=agent if agent in BASELINES else None,
                **plan or {},
            )
        )
    return made


def colour(step):
    return (step * 20 % 256, 90, 160)


@cache
def _frame(step):
    file = io.BytesIO()
    Image.new("RGB", (200, 150), colour(step)).save(file, "png")
    return hashlib.sha256(file.getvalue()).hexdigest()[:24], file.getvalue()


def write_run(path, planned, seed=SEED, text="plain words", game=None, agent=None, **manifest):
    """A run folder of these entries. `text` is the goal, the model's reply and a part of the state."""
    batches = {}
    for entry in planned:
        batches.setdefault((entry.agent, entry.game, entry.task), []).append(entry)
        if entry.result:
            _write_episode(path, entry, seed, text)
    hashes = {"version": 1, "manifest_hash": "m" * 64, "policy_hash": "p" * 64} | (game or {})
    manifest = RunManifest(
        **{"name": "trial"} | manifest,
        seed=seed,
        games=[GameRecord(name=name, source=name, **hashes) for name in {key[1]: 0 for key in batches}],
        agents=[AgentRecord(name=name, agent=name, **agent or {}) for name in {key[0]: 0 for key in batches}],
        batches=[
            Batch(
                **dict(zip(["agent", "game", "task"], key, strict=True)),
                episodes=len(group),
                max_steps=group[0].max_steps or 50,
                assisted=group[0].assisted,
            )
            for key, group in batches.items()
        ],
    )
    path.mkdir(parents=True, exist_ok=True)
    (path / MANIFEST_FILE).write_text(manifest.model_dump_json(), encoding="utf-8")
    return path


def _write_episode(path, entry, seed, text):
    seeds, gate = episode_seeds(seed, entry.game, entry.task, entry.episode), Gate(POLICY)
    names = {"game": entry.game, "task": entry.task, "episode": entry.episode}
    host = [EpisodeHeader(**names, version=1, seeds=seeds, policy=POLICY, max_steps=50)]
    stream = []

    def note(step, direction, source, body):
        stream.append(StreamRecord(step=step, direction=direction, source=source, body=body))

    folder = episode_folder(path, entry.agent, entry.game, entry.task, entry.episode)
    frame_path(folder, "any").parent.mkdir(parents=True)
    note(0, "to_agent", "gate", gate.start("Click.", text, ActionSpace((200, 150))).model_dump(mode="json"))
    for step in range(entry.result.steps + 1):
        name, png = _frame(step)
        frame_path(folder, name).write_bytes(png)
        action = Click(x=50, y=step, ticks=6) if step else None
        receipt = ActionReceipt(
            action_id=str(step), accepted=True, end_tick=step * 6, release_inputs_confirmed=True
        )
        state = {"chest": "under-the-stairs", "seen": step >= REVEAL_STEP, "moves": step, text: text}
        truth = HostStep(tick=step * 6, state=state, receipt=receipt if step else None)
        sent = gate.step(truth, name)
        host.append(StepRecord(step=step, action=action, host=truth, released=sent.released, frame=name))
        if action:
            note(step - 1, "from_agent", "llm.said", f"You replied: {text} at {step - 1}\n")
            note(step, "from_agent", "action", action.model_dump(mode="json"))
        note(step, "to_agent", "gate", sent.message.model_dump(mode="json"))
    record = EpisodeRecord(agent=entry.agent, result=entry.result, world=world_of(seeds))
    for file, records in {
        HOST_FILE: [*host, entry.result],
        AGENT_FILE: stream,
        EPISODE_FILE: [record],
    }.items():
        (folder / file).write_text("".join(f"{it.model_dump_json()}\n" for it in records), encoding="utf-8")


def rewrite_stream(folder, change, name=AGENT_FILE):
    """Put `change(record)`, a list of records as dicts, in the place of each record in an episode's file."""
    file = folder / name
    records = [new for line in file.read_bytes().splitlines() for new in change(json.loads(line))]
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")


def files_of(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def report_data(out, name):
    """What a report's data file holds, such as "index" or "episodes/0"."""
    script = (out / "report-data" / f"{name}.js").read_text(encoding="ascii")
    return json.loads(json.loads(script[script.index("(") + 1 : script.rindex(")")]))


def found_in(out, secrets):
    """The secrets that any file of a report holds: in its name, its bytes or the data that it decodes to."""
    everything = []
    for name, content in files_of(out).items():
        everything += [name, content.decode(errors="replace")]
        if content.startswith(b"document.currentScript"):
            data = report_data(out, name.removeprefix("report-data/").removesuffix(".js"))
            everything.append(json.dumps(data, ensure_ascii=False))
        elif name.endswith(".json"):
            everything.append(json.dumps(json.loads(content), ensure_ascii=False))
    text = "\n".join(everything)
    return [secret for secret in secrets if secret in text or secret in text.replace("\\", "")]
