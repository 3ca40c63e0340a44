"""The program that plays a FILE.py:Class agent in a sandbox, by the protocol of `cmd:`.

python -P -m gameeval.agents.sandbox.python_host FILE CLASS [--check]
"""

import asyncio
import inspect
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any, TextIO

from gameeval.agents.loading import check_no_arguments, load_class
from gameeval.agents.python.answers import plain_answer
from gameeval_projections.errors import EnvError, InputError
from gameeval_projections.messages import AgentStart, AgentStep

# The exit code of an agent that says that a service of its own is down: EX_TEMPFAIL.
SERVICE_DOWN = 75
# Comes before the last step, which needs no answer.
LAST_STEP = b'{"type":"last"}\n'


def _line(answer: object) -> str:
    """An answer as one line, which is valid exactly if the answer is."""
    if isinstance(answer, str | bytes):
        try:
            return json.dumps(json.loads(answer))
        except (ValueError, RecursionError):
            return json.dumps(repr(answer))
    return json.dumps(plain_answer(answer))


def _play(make: Any, answers: TextIO) -> None:
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)

    def call(function: Any, *arguments: object) -> Any:
        result = function(*arguments) if callable(function) else None
        return loop.run_until_complete(result) if inspect.isawaitable(result) else result

    lines = sys.stdin.buffer
    start, agent = AgentStart.model_validate_json(next(lines)), call(make)
    call(getattr(agent, "start", None), start)
    for line in lines:
        if line == LAST_STEP:
            call(getattr(agent, "end", None), AgentStep.model_validate_json(next(lines)))
            return
        print(_line(call(agent.act, AgentStep.model_validate_json(line))), file=answers, flush=True)


def main(file: str, name: str, *flags: str) -> int:
    # What the agent prints goes to stderr.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        make = load_class(Path(file), name)
        check_no_arguments(f"{file}:{name}", make)
    except InputError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 1
    try:
        if not flags:
            _play(make, answers)
    except Exception as error:
        traceback.print_exc()
        return SERVICE_DOWN if isinstance(error, EnvError) else 1
    return 0


if __name__ == "__main__":
    # Not sys.exit, which would wait for the agent's threads.
    code = main(*sys.argv[1:])
    sys.stderr.flush()
    os._exit(code)
