"""A program that speaks the agent protocol, with the standard library alone. It tries each control in turn.

gameeval run fog-maze --agent "cmd:python3 examples/cmd_agent.py"
"""

import json
import sys

controls: list[str] = []
for number, line in enumerate(sys.stdin):
    message = json.loads(line)
    if message["type"] == "start":
        controls = message["controls"]
    elif message["type"] == "step":
        # The screenshot is message["observation"]["screenshot"], a PNG in base64.
        action = (
            {"type": "control", "name": controls[number % len(controls)]} if controls else {"type": "wait"}
        )
        print(json.dumps(action), flush=True)
