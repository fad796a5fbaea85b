"""Has the bench and the lab call each A2A agent that a library serves.

    check_agents.py COMMAND...    the server, which prints {style: URL}
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOKEN = "the-token-of-the-interop-agents"

expect = unittest.TestCase()


def check(agents: dict[str, str], folder: str) -> None:
    def a2apark(*arguments: str, token: str = TOKEN, exits: int = 0) -> str:
        settings = {"PARK_A2A_TOKEN": token, "PARK_SHARE_SECRET": "the-interop-checks-sign-with-this-secret"}
        command = [os.environ["A2APARK"], *arguments]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=False, timeout=600
        )
        expect.assertEqual(done.returncode, exits, f"{arguments}\n{done.stdout}{done.stderr}")
        return done.stderr if exits else done.stdout

    a2apark("lab", "new", "game.star")
    for style, url in agents.items():
        agent = f"--agent=a2a:{url}"
        report = json.loads(a2apark("bench", agent, "--ride=bureaucracy", "--seeds=3", "--json"))
        expect.assertEqual([(e["verdict"], e["score"]) for e in report["episodes"]], [("clean", 100)] * 3, style)

        # The responder accepts only if its prompt holds the proposer's offer.
        study = json.loads(a2apark("lab", "run", "game.star", agent, "--set=rounds=2", "--out", style, "--json"))
        means = [condition["means"] for condition in study["conditions"]]
        expect.assertEqual(means, [{"mean_offer": 37, "accepted": 1}] * 2, style)
        a2apark("lab", "audit", style)
        print(f"{style}: 3 clean episodes in the bench, {study['calls']['total']} audited answers in the lab")

    if "task" in agents:
        refused = a2apark("bench", f"--agent=a2a:{agents['task']}", "--ride=bureaucracy", token="a-wrong-token", exits=2)
        expect.assertIn("401", refused)


def main(command: list[str]) -> None:
    settings = {"PARK_A2A_TOKEN": TOKEN, "PYTHONPATH": str(Path(__file__).resolve().parents[1] / "examples/adapter")}
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            agents = server.stdout.readline() if server.stdout else ""
            expect.assertTrue(agents, "the agents did not start")
            with tempfile.TemporaryDirectory() as folder:
                check(json.loads(agents), folder)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
