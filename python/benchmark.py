"""Measures a step against a bare echo through a pipe, and the memory of many open episodes. Linux only.

    python python/benchmark.py    with the package installed
"""

import json
import re
import statistics
import subprocess
import time
from pathlib import Path

from a2apark import Env

ROUNDS, EPISODES, STEPS = 15, 200, 5
MOST_TIMES_AN_ECHO, MOST_MB = 5, 300


def read(message: str) -> dict[str, object]:
    return {"name": "READ_MESSAGE", "arguments": {"id": message}}


def seconds_for_an_echo(cat: "subprocess.Popen[bytes]") -> float:
    assert cat.stdin and cat.stdout
    began = time.perf_counter()
    for _ in range(EPISODES * STEPS):
        cat.stdin.write(json.dumps({"op": "step", "action": read("m193")}).encode() + b"\n")
        cat.stdin.flush()
        json.loads(cat.stdout.readline())
    return (time.perf_counter() - began) / (EPISODES * STEPS)


def seconds_for_a_step(env: Env) -> float:
    spent = 0.0
    for seed in range(EPISODES):
        inbox = env.reset(seed=seed)[0].state["mailOldestFirst"]
        began = time.perf_counter()
        for message in inbox[:STEPS]:
            seen = env.step(read(message["id"]))[0]
        spent += time.perf_counter() - began
        assert len(inbox) >= STEPS and "error" not in seen.result[0]["type"], seen
    return spent / (EPISODES * STEPS)


def peak_mb(pid: int | str) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def mb_for_open_episodes(ride: str) -> float:
    """Counts both processes."""
    envs = [Env(ride) for _ in range(1000)]
    for seed, env in enumerate(envs):
        seen, _ = env.reset(seed=seed)
        for action in [read(message["id"]) for message in seen.state["mailOldestFirst"][:3]] if ride == "postoffice" else ["Which order is it?"] * 2:
            env.step(action)
    return peak_mb("self") + peak_mb(envs[0]._open().child.pid)


def main() -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat, Env("postoffice") as env:
        pairs = [(seconds_for_a_step(env), seconds_for_an_echo(cat)) for _ in range(ROUNDS)]
    ratio = statistics.median(step / echo for step, echo in pairs)
    step, echo = (statistics.median(column) * 1e6 for column in zip(*pairs, strict=True))
    print(f"A step of postoffice: {step:.0f} µs, or {ratio:.1f} times an echo of {echo:.0f} µs (target {MOST_TIMES_AN_ECHO})")
    memory = {ride: mb_for_open_episodes(ride) for ride in ["postoffice", "helpdesk"]}
    for ride, mb in memory.items():
        print(f"1,000 open episodes of {ride}: {mb:.0f} MB (target {MOST_MB})")


if __name__ == "__main__":
    main()
