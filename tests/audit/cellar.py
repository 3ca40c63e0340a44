"""A tiny game with a hidden chest, under any policy, and with any code added to it."""

import json
from pathlib import Path

from gameeval.audit.policy import audit_policy
from gameeval_games.catalogue import load_game
from support import write_game

CRYPTO = "crypto.getRandomValues(new Uint32Array(1))[0] % n"
MATH_RANDOM = "Math.floor(Math.random() * n)"
DATE = "Math.floor(Date.now() / 864e5) % n"
FIXED = "1"
CHEST = '[[secrets]]\npath = "chest"\nrevealed_when = "state.seen"\n'
ARROWS = 'allow_actions = ["key", "wait"]\nallow_keys = ["up", "down", "left", "right"]'
RIGHT = {"type": "key", "keys": ["right"]}


def rule(channel, *fields, when="true", source="screen", event=None):
    fields = [f"observedEffect.{field}" if channel == "receipt" else field for field in fields]
    keys = {"channel": channel, "fields": fields, "when": when, "source": source, "event": event}
    return "[[release]]\n" + "".join(
        f"{key} = {json.dumps(it)}\n" for key, it in keys.items() if it is not None
    )


def cellar(
    folder, *rules, effect="null", js="", roll=CRYPTO, secrets=CHEST, top="", inputs=ARROWS, html="", steps=12
):
    page = f"""<body style="margin:0"><canvas width="80" height="48"></canvas>{html}
        <script>const roll = (n) => {roll};</script><script src="cellar.js"></script><script>{js}</script>"""
    return write_game(
        folder,
        page,
        "s",
        top=f"viewport = [80, 64]\nstep_ticks = 1\n{inputs}\n{top}",
        oracle=f'effect = {json.dumps(f"({effect})")}\nevents = "events.splice(0)"\nerrors = "errors.splice(0)"',
        task=f'success = "state.distance == 0"\nmax_steps = {steps}',
        tables=secrets + "".join(rules),
        files={"cellar.js": Path(__file__).with_name("cellar.js").read_text()},
    )


def vetted(host, manifest, **options):
    game = load_game(manifest)
    return host.run(audit_policy(host.chromium, game, game.task(), **options))
