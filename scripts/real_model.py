"""Plays fog-maze with a real vision model, served on loopback by `transformers serve`.

    python -m venv /tmp/vlm && /tmp/vlm/bin/pip install torch pillow 'transformers[serving]'
    .venv/bin/python scripts/real_model.py /tmp/vlm [flags for gameeval run]

It downloads about 500 MB, and needs no GPU. It shows that the path works, not that the model is good.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = "$goal Your action is a direction. Answer with one of these words: Up, Down, Left, Right."
RUN = ["run", "fog-maze", "--task", "find-chest", "--seed", "1", "--prompt", PROMPT]
SETTINGS = [
    "--reply",
    "text",
    "--frames",
    "1",
    "--history",
    "0",
    "--reply-tokens",
    "16",
    "--temperature",
    "0",
]
START_SECONDS = 900


def download(environment: Path, folder: Path) -> None:
    subprocess.run(
        [environment / "bin/hf", "download", MODEL, "--exclude", "onnx/*", "--local-dir", folder], check=True
    )
    # By default each screenshot is enlarged and cut into 13 tiles, which is too slow for a CPU.
    for file in folder.glob("*processor_config.json"):
        config = json.loads(file.read_text())
        if "do_image_splitting" in config:
            file.write_text(json.dumps(config | {"do_image_splitting": False, "size": {"longest_edge": 512}}))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(1)
    sys.exit("The model's server did not start.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("environment", type=Path, help="a virtual environment that has transformers")
    options, flags = parser.parse_known_args()
    environment, port = options.environment.absolute(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        download(environment, Path(folder, MODEL))
        serve = ["serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
        # The server looks for the model's name as a folder first.
        with subprocess.Popen([environment / "bin/transformers", *serve], cwd=folder, stdout=2) as server:
            try:
                wait_for(server, port)
                agent = ["--agent", f"llm:openai:{MODEL}", "--base-url", f"http://127.0.0.1:{port}/v1"]
                command = [sys.executable, "-m", "gameeval", *RUN, *agent, *SETTINGS, *flags]
                return subprocess.run(command, env=os.environ | {"OPENAI_API_KEY": ""}).returncode
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
