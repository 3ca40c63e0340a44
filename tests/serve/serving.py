"""The real `gameeval serve` as a test starts it, and a small game for it."""

import base64
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx2

from gameeval.store.folder import read_run
from support import write_game

OPENENV_PYTHON = Path(sys.prefix, "openenv", "bin", "python")
PRESS = {"type": "key", "keys": ["a"]}
WIN = {"type": "key", "keys": ["w"]}
# Each level has a colour of its own, and a word that is never shown. `log` has every input.
PAGE = """<body style="margin: 0"><p id=out>0</p><script>
var state = {word: 'zebra' + Math.floor(Math.random() * 1e9), presses: 0, won: false, lost: false, log: []};
document.body.style.background = '#' + Math.random().toString(16).slice(2, 8);
onkeydown = (event) => {
  out.textContent = ++state.presses;
  state.won ||= event.key == 'w'; state.lost ||= event.key == 'l';
  if (event.key == 'x') state = undefined;
};
for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup', 'dblclick'])
  addEventListener(type, (event) => state?.log.push(`${type} ${event.key ?? [event.clientX, event.clientY]}`));
</script>"""


def small_game(folder, top="", task="", tables=""):
    task = f'success = "state.won"\nfailure = "state.lost"\n{task}'
    tables = f'[[secrets]]\npath = "word"\n{tables}'
    return write_game(folder, PAGE, "{...state, word: state.word}", top=top, task=task, tables=tables)


def png(answer):
    return base64.b64decode(answer["step"]["observation"]["screenshot"])


def code(response):
    return response.status_code, response.json()["error"]["code"]


class Player(httpx2.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=url, headers=headers, timeout=300, trust_env=False)
        self.token = token

    def begin(self):
        return self.post("/v1/episodes").raise_for_status().json()

    def submit(self, episode, action, key=None):
        headers = {"Idempotency-Key": key} if key else {}
        return self.post(f"/v1/episodes/{episode['id']}/actions", json=action, headers=headers)

    def act(self, episode, action, key=None):
        return self.submit(episode, action, key).raise_for_status().json()


class Server:
    def __init__(self, out, *arguments, python=sys.executable):
        self.out, self._log = out, out.with_name(f"{out.name}.log")
        command = [python, "-m", "gameeval", "serve", *arguments, "--port", 0, "--json", "--out", out]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log)
        line = self.process.stdout.readline()
        assert line, self.log
        self.announced = json.loads(line)
        self.url = self.announced["url"]
        self.socket_url = self.url.replace("http", "ws")
        self.pages = {it["name"]: it["page"] for it in self.announced["players"]}
        self.players = {it["name"]: Player(self.url, it["token"]) for it in self.announced["players"]}
        self.player, self.page = next(iter(self.players.values())), next(iter(self.pages.values()))

    @property
    def log(self):
        return self._log.read_text()

    def episodes(self, agent=None):
        return [it for it in read_run(self.out).episodes if agent in (None, it.agent)]

    def stop(self, number=signal.SIGINT):
        if self.process.poll() is None:
            os.kill(self.process.pid, number)
        return self.process.wait(120)
