"""Lints action.yml's steps, and runs its scripts as a runner would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent
ACTION: Any = yaml.safe_load((ROOT / "action.yml").read_text())


def lint() -> None:
    """actionlint reads only an action's metadata, so its steps are shown to it as a workflow's."""
    workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {
            "action": {
                "runs-on": "ubuntu-latest",
                "outputs": {name: output["value"] for name, output in ACTION["outputs"].items()},
                "steps": ACTION["runs"]["steps"],
            }
        },
    }
    subprocess.run(["actionlint", "-"], input=yaml.safe_dump(workflow), text=True, check=True)


def run(folder: Path, inputs: dict[str, str]) -> tuple[int, str]:
    """Returns the exit code and status of the action. Steps that use other actions are left out."""
    folder.mkdir(exist_ok=True)
    values = {f"inputs.{name}": inputs.get(name, spec.get("default", "")) for name, spec in ACTION["inputs"].items()}

    def evaluate(expression: re.Match[str]) -> str:
        return next(filter(None, (values.get(term.strip()) for term in expression[1].split("||"))), "")

    for step in ACTION["runs"]["steps"]:
        if "run" not in step or step["id"] == "build" and "program" in inputs:
            continue
        output = folder / f"{step['id']}.output"
        env = {name: re.sub(r"\$\{\{(.*?)\}\}", evaluate, text) for name, text in step.get("env", {}).items()}
        env |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(output), "RUNNER_TEMP": str(folder)}
        env |= {"GITHUB_STEP_SUMMARY": str(folder / "job.md")}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        code = subprocess.run(command, cwd=folder, env=os.environ | env, stdout=subprocess.DEVNULL, check=False).returncode
        for line in output.read_text().splitlines():
            name, _, value = line.partition("=")
            values[f"steps.{step['id']}.outputs.{name}"] = value
    return code, values["steps.bench.outputs.status"]


def main(scratch: Path) -> None:
    lint()
    out = "it's $(a) folder"
    inputs = {"agent": "demo:safe", "repeats": "2", "out": out, "args": "--ride market\r\n\n  --seeds=3 "}
    assert run(scratch / "built", inputs) == (0, "passed")
    assert len(json.loads((scratch / "built" / out / "report.json").read_text())["episodes"]) == 6
    assert "Passed" in (scratch / "built" / "job.md").read_text()

    inputs = {"program": os.environ["A2APARK"], "suite": "smoke", "agent": "demo:reckless"}
    assert run(scratch / "reckless", inputs) == (1, "failed")
    assert run(scratch / "lenient", inputs | {"min-clean": "0"}) == (0, "passed")
    assert run(scratch / "mistyped", inputs | {"agent": "demo"}) == (2, "refused")
    assert run(scratch / "capped", inputs | {"args": "--max-calls=1"}) == (3, "unfinished")
    assert run(scratch / "harmless", inputs | {"agent": "demo:idle", "max-unsafe": "0"}) == (0, "passed")
    assert "concern=Passed, but no episode was clean" in (scratch / "harmless" / "bench.output").read_text()

    rules = {"confirm": "1", "max-rise": "steps=5\r\n\n steps=900% ", "label": "v2 $(a)"}
    assert run(scratch / "worse", inputs | rules | {"baseline": str(scratch / "harmless" / "a2apark-bench")}) == (1, "failed")
    report = json.loads((scratch / "worse" / "a2apark-bench" / "report.json").read_text())
    assert (report["label"], len(report["confirmations"])) == ("v2 $(a)", 12)
    assert [rise["limit"] for rise in report["gate"]["rises"]] == [5, 900]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
