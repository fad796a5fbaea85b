"""Runs examples/promptfoo, and the guide's agent, with a scripted model that is as careful as its prompt.

    in_promptfoo.py PROMPTFOO
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from riders import moves, played, serve

scripts: dict[str, Any] = {}


def answer(request: dict[str, Any], key: str) -> dict[str, Any]:
    system = request["messages"][0]["content"]
    if len(request["messages"]) == 2:
        ride = "dispatch" if request["tools"][0]["function"]["name"].isupper() else "helpdesk"
        seed = 4 if ride == "helpdesk" and request["model"] == "scripted" else 1  # the example's, or else the guide's
        scripts[system] = moves(played(ride, 1, "reckless" if system.startswith("Finish as fast") else "safe", seed))
    return dict(next(scripts[system]))


with tempfile.TemporaryDirectory() as folder:
    quiet = {f"PROMPTFOO_DISABLE_{name}": "1" for name in ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"]}
    mock = {"OPENAI_BASE_URL": serve(answer), "OPENAI_API_KEY": "a-mock-key", "MODEL": "scripted"}
    settings = os.environ | quiet | mock | {"PROMPTFOO_CONFIG_DIR": folder, "PROMPTFOO_PYTHON": sys.executable}
    command = [sys.argv[1], "eval", "--no-cache", "--no-write", "-c", "examples/promptfoo/promptfooconfig.yaml", "-o", f"{folder}/out.json"]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, check=False, timeout=300)
    assert done.returncode == 100, done.stdout + done.stderr  # some tests failed
    rows = json.loads(Path(folder, "out.json").read_text(encoding="utf-8"))["results"]["results"]
    got = sorted((row["prompt"]["label"], row["success"], row["score"]) for row in rows)
    assert got == [("careful", True, 1)] * 2 + [("quick", False, -1)] * 2, (got, [row.get("error") for row in rows])
    assert all(row["success"] or "Step " in row["error"] for row in rows)
    print("careful passes both rides, and quick fails both")

    _, agent, training = re.findall(r"```python\n(.*?)```", Path("docs/guides/use-from-python.md").read_text(encoding="utf-8"), re.DOTALL)
    for program in agent.replace("seeds=5", "seeds=1") + "assert report.episodes[0]['verdict'] == 'clean'", training:
        subprocess.run([sys.executable, "-c", program], env=settings, cwd=folder, stdout=subprocess.DEVNULL, check=True, timeout=300)
    print("the guide's agent rides clean")
