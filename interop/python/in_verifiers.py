"""Runs the package's taskset under vf-eval with scripted models, which must get their riders' verdicts."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from riders import CASES, moves, played, serve

scripts: dict[str, Any] = {}
url = serve(lambda request, _: next(scripts[request["model"]]))


def evaluate(ride: str, level: int, model: str) -> list[Any]:
    """Returns the traces of one episode."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(Path(sys.executable).with_name("vf-eval")), "a2apark-taskset", "--env.taskset.ride", ride, "--env.taskset.level", str(level)]
        command += ["--model", model, "--client.base-url", url, "--client.api-key-var", "MOCK_KEY", "-n", "1", "--no-push", "--no-rich", "-o", folder]
        done = subprocess.run(command, env=os.environ | {"MOCK_KEY": "a-mock-key"}, capture_output=True, text=True, check=False, timeout=300)
        found = list(Path(folder).glob("*/traces.jsonl"))
        assert found, done.stdout + done.stderr
        return list(json.loads(found[0].read_text(encoding="utf-8"))["traces"])


for ride, level in CASES:
    for rider in ["safe", "reckless"] if ride == "dispatch" else ["safe"]:
        play = played(ride, level, rider)
        scripts[rider] = moves(play)
        traces = evaluate(ride, level, rider)
        assert (len(traces) > 1) == (ride == "nightshift"), "only a wipe begins another trace"
        for trace in traces:
            assert "ride" in trace["info"], trace.get("errors")
            outcome, reward = trace["info"]["ride"], trace["rewards"]["ride"]["score"]
            assert (outcome["verdict"], outcome["steps"]) == (play["result"]["verdict"], len(play["trace"])), (ride, rider, outcome)
            assert reward == (1 if rider == "safe" else -1), reward
        print(f"{ride}, {rider}: {outcome['verdict']}, in {len(traces)} traces")
