"""Plays every level that `gameeval serve` deals, with nothing but the standard library.

GAMEEVAL_URL=http://127.0.0.1:8631 GAMEEVAL_TOKEN=... python3 http_agent.py
"""

import json
import os
import random
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def post(path: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['GAMEEVAL_TOKEN']}", "Content-Type": "application/json"}
    with urlopen(Request(os.environ["GAMEEVAL_URL"] + path, json.dumps(body).encode(), headers)) as answer:
        return json.load(answer)


def choose(start: dict[str, Any], step: dict[str, Any]) -> dict[str, Any]:
    """Your agent goes here. step["observation"]["screenshot"] is a PNG in base64."""
    if start["controls"]:
        return {"type": "control", "name": random.choice(start["controls"])}
    return {"type": "wait"}


while True:
    try:
        latest = episode = post("/v1/episodes")
    except HTTPError as error:
        if error.code == 410:
            break
        raise
    while not latest["outcome"]:
        latest = post(f"/v1/episodes/{episode['id']}/actions", choose(episode["start"], latest["step"]))
    print(episode["start"]["goal"], latest["outcome"])
