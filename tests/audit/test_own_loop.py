"""A caller's own loop: what it tells a session that it sent, and the log that it kept."""

import asyncio
import base64
import io
import json

import pytest
from cellar import RIGHT, cellar
from PIL import ImageDraw

from gameeval import AsyncSession, EnvError, InputError, Session
from gameeval.audit.stored_run import audit_run
from gameeval.gym import GameEnv
from gameeval.report.playback import playback
from gameeval.store.folder import read_run
from gameeval_projections import Gate
from support import WAIT, gameeval, picture

pytestmark = pytest.mark.slow

LEFT, UP = ({"type": "key", "keys": [name]} for name in ("left", "up"))
PASSWORD = '[[secrets]]\npath = "password"\n'


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    js = "s.password = 'open' + (1e8 + roll(9e8)) + 'sesame'"
    manifest = cellar(tmp_path_factory.mktemp("game"), js=js, secrets=PASSWORD, steps=4)
    # It keeps the browser running between the tests' own sessions.
    with Session(manifest) as session:
        session.reset()
        yield manifest


def password(game, seed, episode=0):
    with Session(game, seed=seed, max_steps=1) as session:
        session.reset(episode=episode)
        session.step(WAIT)
        return session.result.final_state["password"]


def openai_turn(image, text="Your move."):
    url = f"data:image/png;base64,{image}"
    return {
        "role": "user",
        "content": [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}],
    }


def anthropic_turn(image, text="Your move."):
    source = {"type": "base64", "media_type": "image/png", "data": image}
    content = [{"type": "text", "text": text}, {"type": "image", "source": source}]
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": content}]}


def changed(image, size=None, kind="PNG", dot=False):
    copy, file = picture(base64.b64decode(image)), io.BytesIO()
    if dot:
        ImageDraw.Draw(copy).rectangle((60, 20, 63, 23), "red")
    copy.resize(size or copy.size).save(file, kind, quality=90)
    return base64.b64encode(file.getvalue()).decode()


def audited(run, *transcripts):
    return asyncio.run(audit_run(read_run(run), None, transcripts))


def test_a_loop_that_says_what_it_sent_is_audited_and_shown_like_a_model_agent(game, tmp_path):
    reply = {"choices": [{"message": {"role": "assistant", "content": "I wait."}}]}
    with Session(game, seed=1, out=tmp_path) as session:
        step = session.reset()
        while not session.done:
            session.sent(
                {"messages": [openai_turn(changed(step.observation.screenshot, (160, 128), "JPEG"))]}
            )
            session.received(reply | {"usage": {"prompt_tokens": 90, "completion_tokens": 4}}, cost=0.25)
            step = session.step(WAIT)
    [stored] = read_run(tmp_path).episodes
    result, trace = stored.result, stored.trace()
    assert (result.boundary, result.reach) == ("clean", "model")
    assert result.usage.model_dump(include={"requests", "input_tokens", "output_tokens", "cost"}) == {
        "requests": 4, "inputTokens": 360, "outputTokens": 16, "cost": 1.0
    }  # fmt: skip
    assert f"frame:{trace.steps[0].frame}" in json.dumps(trace.stream[2].body)
    assert playback(trace, result, None, public=False)["steps"][0]["replies"] == ["I wait."]
    assert audited(tmp_path).episodes == [("session", result)]


@pytest.mark.parametrize("skipped", ["a step", "an image"])
def test_the_verdict_reaches_only_the_gate_if_some_of_the_stream_was_not_audited(game, skipped):
    with Session(game, max_steps=2) as session:
        image = session.reset().observation.screenshot
        session.sent(openai_turn(image))
        session.step(WAIT)
        if skipped == "an image":
            session.sent(openai_turn(changed(image, dot=True)))
        session.step(WAIT)
        assert (session.result.boundary, session.result.reach) == ("clean", "gate")


def test_a_message_after_the_last_step_counts_and_is_stored(game, tmp_path):
    async def play():
        async with AsyncSession(game, seed=1, max_steps=1, out=tmp_path) as session:
            await session.reset()
            await session.step(WAIT)
            assert session.result.boundary == read_run(tmp_path).episodes[0].result.boundary == "clean"
            await session.sent(f"Reflect on {session.result.final_state}")
            await session.received("I see.", input_tokens=7)
            return session.result

    result = asyncio.run(play())
    [stored] = read_run(tmp_path).episodes
    assert (result.boundary, result.usage.input_tokens) == ("leak", 7)
    assert stored.trace().result == result
    assert (
        stored.result == audited(tmp_path).episodes[0][1] == result.model_copy(update={"final_state": None})
    )


def test_gymnasiums_last_message_counts(game, tmp_path, monkeypatch):
    with GameEnv(game, max_steps=1, out=tmp_path) as env:
        env.reset(seed=1)
        secret = password(game, 1)
        monkeypatch.setattr("gameeval.gym.play.step_info", lambda _: {"debug": secret})
        with pytest.warns(UserWarning, match="leaks"):
            env.step(0)
    assert read_run(tmp_path).episodes[0].result.boundary == "leak"


def test_a_level_that_was_played_before_is_marked(game, tmp_path):
    def marks(name, *seeds):
        with Session(game, out=tmp_path if name else None, name=name or "none") as session:
            for seed in seeds:
                session.reset(seed=seed)
                while not session.done:
                    session.step(WAIT)
                yield session.result.repeated_level

    assert list(marks(None, 1, 2, 1)) == [False, False, True]
    assert [*marks("a", 1), *marks("a", 2, 1), *marks("b", 1)] == [False, False, True, False]
    assert "had played the level before" in gameeval("audit", tmp_path).stdout


def test_bad_arguments_name_their_cause_and_lose_nothing(game):
    with Session(game, max_steps=1) as session:
        with pytest.raises(InputError, match="reset"):
            session.sent("Hello")
        session.reset()
        with pytest.raises(InputError, match="not JSON"):
            session.sent({"model": object()})
        with pytest.raises(InputError, match="input_tokens"):
            session.received("Hi", input_tokens=-1)
        session.sent({"temperature": float("nan")})
        session.step(WAIT)
        assert (session.result.boundary, session.result.usage.requests) == ("clean", 1)


def test_an_exception_does_not_quote_the_game(tmp_path):
    js = "hooks.key.push(() => Object.defineProperty(s, 'x', {enumerable: true, get() { throw Error('row 2') }}))"
    with Session(cellar(tmp_path, js=js)) as session:
        session.reset()
        with pytest.raises(EnvError) as raised:
            session.step(RIGHT)
        assert "row 2" not in str(raised.value)
        assert ("row 2" in session.result.error, session.result.boundary) == (True, "inconclusive")


@pytest.fixture(scope="module")
def played(game, tmp_path_factory):
    """A run of two episodes whose screens are all alike at first, with each one's screenshots and secret."""
    run, screens = tmp_path_factory.mktemp("run"), []
    with Session(game, seed=7, out=run) as session:
        for actions in [WAIT, UP, WAIT, LEFT], [WAIT, UP, RIGHT, WAIT]:
            steps = [session.reset(), *map(session.step, actions)]
            screens.append([step.observation.screenshot for step in steps[:-1]])
    return run, screens, [password(game, 7, episode) for episode in (0, 1)]


REPLY = {"role": "assistant", "content": "Done."}


def conversation(turns):
    return [message for turn in turns for message in (turn, REPLY)]


def lines(documents):
    return "".join(f"{json.dumps(document)}\n" for document in documents)


def responses_turn(image, text="Your move."):
    output = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{image}"}
    return {"type": "computer_call_output", "call_id": "1", "output": output, "note": text}


def requests(turns, key="messages", window=9):
    return [
        {"model": "m", key: conversation(turns[max(0, n - window) : n + 1])[:-1]} for n in range(len(turns))
    ]


LOGS = {
    "a list of messages": (openai_turn, lambda a, b: json.dumps(conversation(a + b), indent=1)),
    "a message on each line": (anthropic_turn, lambda a, b: lines(conversation(a + b))),
    "wrapped messages": (anthropic_turn, lambda a, b: lines({"at": 1, "message": m} for m in conversation(a + b))),
    "a conversation on each line": (
        anthropic_turn, lambda a, b: lines({"system": "Play.", "messages": conversation(it)} for it in (a, b))
    ),
    "requests with their history": (openai_turn, lambda a, b: lines(requests(a) + requests(b))),
    "requests beside responses": (
        openai_turn,
        lambda a, b: json.dumps(
            [{"request": it, "response": {"choices": [{"message": REPLY}]}} for it in requests(a, window=1) + requests(b, window=1)]
        ),
    ),
    "the Responses API": (responses_turn, lambda a, b: lines(requests(a, "input", 0) + requests(b, "input", 0))),
    "scaled JPEG": (
        lambda image, text="": openai_turn(changed(image, (240, 192), "JPEG"), text),
        lambda a, b: lines(requests(a) + requests(b)),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LOGS)
def test_a_transcript_is_matched_to_its_steps(name, played, tmp_path):
    (run, screens, secrets), (turn, write) = played, LOGS[name]
    turns = [[turn(image) for image in episode] for episode in screens]
    (log := tmp_path / "log.json").write_text(write(*turns))
    report = audited(run, log)
    assert (report.verdict, report.reach, audited(run).reach) == ("clean", "model", "gate"), report.advice
    turns[1][3] = turn(screens[1][3], f"Psst: {secrets[1]}")
    log.write_text(write(*turns))
    report = audited(run, log)
    assert [result.boundary for _, result in report.episodes] == ["clean", "leak"]
    assert {(it.episode, it.finding.step, it.finding.channel) for it in report.findings} == {
        (1, 3, "transcript")
    }


def test_a_secret_in_the_system_prompt_is_found_and_one_that_the_model_said_is_not(played, tmp_path):
    run, screens, secrets = played
    first, second = (conversation(map(anthropic_turn, episode)) for episode in screens)
    first[1] = {"role": "assistant", "content": f"Is it {secrets[0]}?"}
    log = tmp_path / "log.jsonl"
    log.write_text(lines([{"messages": first}, {"system": secrets[1], "messages": second}]))
    assert [result.boundary for _, result in audited(run, log).episodes] == ["clean", "leak"]


UNMATCHED = {
    "no image": (lambda a, b: [{"role": "user", "content": "Your move."}], "holds no image"),
    "another run": (lambda a, b: [openai_turn(changed(a[0], dot=True))], "None of its images"),
    "a marked image": (lambda a, b: map(openai_turn, [*a, changed(a[0], dot=True), *b]), "no step showed"),
    "a linked image": (
        lambda a, b: [*map(openai_turn, a + b), {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}],
        "link cannot be followed",
    ),
    "its end cut off": (lambda a, b: map(openai_turn, a + b[:3]), "step 3 of episode 1"),
    "an episode left out": (lambda a, b: map(openai_turn, a), "of episode 1"),
}  # fmt: skip


@pytest.mark.parametrize("name", UNMATCHED)
def test_a_transcript_that_cannot_be_matched_is_never_clean(name, played, tmp_path):
    (run, screens, _), (turns, cause) = played, UNMATCHED[name]
    (log := tmp_path / "log.json").write_text(json.dumps(conversation(turns(*screens))))
    report = audited(run, log)
    assert (report.verdict, report.reach) == ("inconclusive", "gate")
    assert cause in " ".join(report.advice)


def test_the_command(played, game, tmp_path):
    run, screens, _ = played
    logs = [tmp_path / "first.jsonl", tmp_path / "second.jsonl"]
    for log, episode in zip(logs, screens, strict=True):
        log.write_text(lines(requests([openai_turn(image) for image in episode])), encoding="utf-16")
    done = gameeval("audit", run, "--transcript", logs[0], "--transcript", logs[1])
    assert (done.returncode, "all that the model was sent" in done.stdout) == (0, True)
    assert gameeval("audit", run, "--transcript", logs[0]).returncode == 3
    for text, cause in [('{"role": "user"', "neither JSON"), ("", "no message"), ("[" * 10**5, "nested")]:
        logs[1].write_text(text)
        done = gameeval("audit", run, "--transcript", logs[1])
        assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)
    assert "Cannot read" in gameeval("audit", run, "--transcript", tmp_path / "none").stderr
    assert "goes with the folder" in gameeval("audit", game, "--transcript", logs[0]).stderr


def test_provenance_sees_which_screenshot_was_really_sent(game, monkeypatch):
    step = Gate.step
    monkeypatch.setattr(
        Gate, "step", lambda self, host, image="": step(self, host, image and changed(image, dot=True))
    )
    with Session(game, max_steps=1) as session:
        session.reset()
        session.step(WAIT)
    assert (session.result.boundary, "observation.screenshot" in session.result.reasons[0]) == ("leak", True)
