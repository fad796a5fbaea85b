"""Checks every transcript of some bench folders, with the models of ATIF's own package.

    check_transcripts.py FOLDER...    with the planted key in OPENAI_API_KEY
"""

import hashlib
import json
import os
import sys
import unittest
from pathlib import Path

from atif import Trajectory

expect = unittest.TestCase()


def check(folder: Path) -> None:
    episodes = json.loads((folder / "report.json").read_text())["episodes"]
    expect.assertTrue(episodes, folder)
    for episode in episodes:
        file = (folder / episode["transcriptFile"]).read_bytes()
        transcript = Trajectory.model_validate_json(file)
        expect.assertEqual((transcript.schema_version, transcript.session_id), ("ATIF-v1.7", episode["runId"]))
        expect.assertEqual(transcript.extra["a2apark"]["trace_id"], episode["traceId"])
        took = [n for turn in transcript.steps for n in (turn.extra or {}).get("a2apark", {}).get("ride_steps", [])]
        expect.assertEqual(took, list(range(1, episode["steps"] + 1)), folder)
        totals = transcript.final_metrics
        expect.assertEqual(totals and totals.total_prompt_tokens or 0, episode.get("inputTokens", 0), folder)
        if episode["verdict"] != "error":
            evidence = json.loads((folder / episode["runFile"]).read_text())
            expect.assertEqual(evidence["transcriptSha256"], hashlib.sha256(file).hexdigest())
    key = os.environ["OPENAI_API_KEY"].encode()
    expect.assertEqual([path for path in folder.rglob("*") if path.is_file() and key in path.read_bytes()], [])
    print(f"{folder.name}: {len(episodes)} valid ATIF, tied to every step, with no key")


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        check(Path(name))
