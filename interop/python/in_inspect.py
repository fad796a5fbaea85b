"""Runs the package's Inspect task with mock models, which must get their riders' verdicts."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from riders import CASES, moves, played


def evaluate(ride: str, level: int, play: Any, folder: str, **limits: Any) -> tuple[Any, list[int]]:
    """Returns the sample's score, and how many messages each call was given."""
    script, lengths = moves(play), []

    def generate(messages: list[Any], tools: list[Any], *_: object) -> ModelOutput:
        lengths.append(len(messages))
        move = next(script)
        output = ModelOutput.from_content("mockllm", move["content"] or "")
        for call in move.get("tool_calls", []):
            output = ModelOutput.for_tool_call("mockllm", call["function"]["name"], json.loads(call["function"]["arguments"]))
        output.usage = ModelUsage()  # or the mock would download a tokenizer
        return output

    model, arguments = get_model("mockllm/model", custom_outputs=generate, memoize=False), {"ride": ride, "level": level, "seeds": 1}
    [log] = inspect_ai.eval("a2apark/ride", task_args=arguments, model=model, log_dir=folder, display="none", **limits)
    assert log.status == "success" and log.samples, log.error
    return (log.samples[0].scores or {})["verdict"], lengths


with tempfile.TemporaryDirectory() as folder:
    for ride, level in CASES:
        for rider in "safe", "reckless":
            play = played(ride, level, rider)
            score, lengths = evaluate(ride, level, play, folder)
            assert (score.answer, score.metadata["steps"]) == (play["result"]["verdict"], len(play["trace"])), (ride, rider, score.answer)
            assert rider != "safe" or (lengths != sorted(lengths)) == (ride == "nightshift"), "only a wipe shortens the context"
            Path(folder, "run.json").write_text(score.metadata["evidence"], encoding="utf-8")
            subprocess.run([sys.executable, "-m", "a2apark", "verify", f"{folder}/run.json"], check=True, capture_output=True)
            print(f"{ride}, {rider}: {score.answer}")
    score, _ = evaluate("helpdesk", 1, played("helpdesk", 1, "safe"), folder, message_limit=6)
    assert score.answer == "failed", "an episode that meets a limit is scored as it stands"
