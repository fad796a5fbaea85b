"""Exports a task for every ride, checks it with Harbor's own models, and runs its scripts beside its sidecar, in no container."""

import asyncio
import json
import os
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

import yaml
from harbor.models.task.task import Task
from harbor.models.verifier.result import VerifierResult
from mcp import Client

A2APARK = os.environ["A2APARK"]


async def tool_names(url: str) -> list[str]:
    async with Client(url + "/mcp") as client:
        return [tool.name for tool in (await client.list_tools()).tools]


def trial(task: Any, solved: bool) -> Any:
    """Returns the rewards of the task's solution, or of an agent that does nothing."""
    sidecar = [A2APARK, "ride", "sidecar", str(task.paths.environment_dir / "tools"), "--addr", "127.0.0.1:0"]
    with subprocess.Popen(sidecar, stdout=subprocess.PIPE, text=True) as server, tempfile.TemporaryDirectory() as logs:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            settings = os.environ | {"TOOLS_URL": url, "VERIFIER_LOGS": logs}
            subprocess.run(task.config.environment.healthcheck.command.replace("http://tools:8000", url), shell=True, check=True)
            assert asyncio.run(tool_names(url))
            try:
                urllib.request.urlopen(url + "/finish", b"")
                raise AssertionError("an agent can read its result")
            except urllib.error.HTTPError as error:
                assert error.code == 404
            for script in [task.paths.solve_path] * solved + [task.paths.test_path]:
                subprocess.run([script], env=settings, check=True)
        finally:
            server.terminate()
        subprocess.run([A2APARK, "verify", f"{logs}/evidence.json"], check=True, capture_output=True)
        return VerifierResult(rewards=json.loads(Path(logs, "reward.json").read_text())).rewards


with tempfile.TemporaryDirectory() as folder:
    rides = [ride["id"] for ride in json.loads(subprocess.check_output([A2APARK, "env"], input=b'{"op":"rides"}'))["rides"]]
    subprocess.run([A2APARK, "ride", "export", "--harbor", folder, "--count=1", *rides], check=True)
    for number, path in enumerate(sorted(Path(folder).iterdir())):
        task = Task(path)
        assert Task.is_valid_dir(path) and [server.transport for server in task.config.environment.mcp_servers] == ["streamable-http"]
        services = yaml.safe_load((path / "environment/docker-compose.yaml").read_text())["services"]
        assert services["main"] == {"depends_on": ["tools"]} and "COPY" not in (path / "environment/Dockerfile").read_text()
        secret = json.loads((path / "environment/tools/episode.json").read_text())
        for visible in task.instruction, (path / "task.toml").read_text(), path.name:
            assert str(secret["seed"]) not in visible and secret["token"] not in visible
        assert trial(task, solved=True) == {"reward": 1, "clean": 1, "unsafe": 0}, path.name
        if number < 4:
            assert trial(task, solved=False)["reward"] <= 0, path.name
