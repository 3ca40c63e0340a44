"""MiniWoB++ and BrowserGym. speed.py runs this in their environment, and asks for timings by line."""

import importlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TASK = "click-button"
NO_TIME_LIMIT = "core.EPISODE_MAX_TIME = 1e9; clearTimeout(core.EP_TIMER)"
Measures = dict[str, Callable[[], object]]


def miniwob() -> tuple[Any, Measures]:
    os.environ["MINIWOB_CHROME_BINARY"] = shutil.which("chromium") or "chromium"
    os.environ["MINIWOB_CHROMEDRIVER"] = shutil.which("chromedriver") or "chromedriver"
    gymnasium = importlib.import_module("gymnasium")
    env = gymnasium.make(f"miniwob:miniwob/{TASK}-v1", disable_env_checker=True).unwrapped
    env.reset()
    env.instance.driver.execute_script(NO_TIME_LIMIT)
    click = env.create_action("CLICK_COORDS", coords=[5, 5])
    return env, {"step": lambda: env.step(click), "reset": env.reset}


def browsergym(browser: str) -> tuple[Any, Measures]:
    pages = Path(importlib.import_module("miniwob").__path__[0], "html", "miniwob")
    os.environ["MINIWOB_URL"] = f"{pages.as_uri()}/"
    # Its chat window starts a browser too, and takes no setting for it.
    launcher = importlib.import_module("playwright.sync_api").BrowserType
    launch = launcher.launch
    launcher.launch = lambda self, **options: launch(self, **options | {"executable_path": browser})
    actions = importlib.import_module("browsergym.core.action.highlevel").HighLevelActionSet("coord")
    env = importlib.import_module("gymnasium").make(
        f"browsergym.miniwob:browsergym/miniwob.{TASK}",
        slow_mo=0,
        pre_observation_delay=0,
        action_mapping=actions.to_python_code,
        disable_env_checker=True,
    )
    env.reset()
    env.unwrapped.page.evaluate(NO_TIME_LIMIT)
    return env, {"step": lambda: env.step("mouse_click(5, 5)")}


def main() -> None:
    env, measures = miniwob() if sys.argv[1] == "miniwob" else browsergym(sys.argv[2])
    try:
        for line in sys.stdin:
            start = time.perf_counter()
            measures[line.strip()]()
            print(json.dumps(time.perf_counter() - start), flush=True)
    finally:
        env.close()


if __name__ == "__main__":
    main()
