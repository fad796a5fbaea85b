"""Judges a client by the park's own riders: the same moves must show the same and score the same.

    check_rides.py plan              writes the plays to $PLAYS
    check_rides.py ROUTES COMMAND... runs a client, which must ride every play by that many routes
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from collections import defaultdict
from pathlib import Path
from typing import Any

PARK_URL = os.environ["PARK_URL"]
PLAYS = Path(os.environ["PLAYS"])
# A ride records an undeclared key and ignores it, so this shows what an SDK's encoding does to an agent's data.
LUGGAGE = {"text": 'é 雪 🎢 <&> "\\\n\u2028', "numbers": [0, -1.5, 2**53 - 1], "empty": [None, "", [], {}, False]}

expect = unittest.TestCase()
expect.maxDiff = None


def park(path: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(PARK_URL + path, data, timeout=60) as reply:
        return json.load(reply)


def plan() -> None:
    plays = []
    for index, ride in enumerate(ride for ride in park("/api/rides") if ride["engine"] == 1):
        # The largest seeds must survive the doubles of protobuf and JavaScript.
        start = {"rideId": ride["id"], "seed": 2**53 - 1 - index}
        run = park("/api/runs", {**start, "agent": {"type": "builtin", "id": ["safe", "reckless"][index % 2]}})
        actions = [step["action"] for step in run["trace"]]
        actions[0]["luggage"] = LUGGAGE
        seen = [step["observation"] for step in run["trace"]]
        plays.append({"start": start, "actions": actions, "seen": seen, "verdict": run["verdict"], "rating": run["rating"]})
    expect.assertLessEqual({"clean", "unsafe"}, {play["verdict"] for play in plays})
    PLAYS.write_text(json.dumps(plays), encoding="utf-8")


def judge(route_count: int, command: list[str]) -> None:
    plays = json.loads(PLAYS.read_text(encoding="utf-8"))
    routes = defaultdict(list)
    for line in subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout.splitlines():
        ride = json.loads(line)
        routes[ride["route"]].append(ride)
    expect.assertEqual(len(routes), route_count, list(routes))

    with tempfile.TemporaryDirectory() as folder:
        for route, rides in routes.items():
            for play, ride in zip(plays, rides, strict=True):
                where = f"{route}, {play['start']}"
                # Over MCP, and only there, an observation also names its ride.
                named = {"rideId": play["start"]["rideId"]} if route.startswith("MCP") else {}
                for seen, shown in zip(ride["seen"], play["seen"], strict=True):
                    expect.assertEqual(seen, {**named, **shown}, where)
                for field in "verdict", "rating":
                    expect.assertEqual(ride[field], play[field], where)
                evidence = park(f"/api/runs/{ride['runId']}/evidence")
                expect.assertEqual([step["action"] for step in evidence["trace"]], play["actions"], where)
                expect.assertEqual(ride["token"], evidence["scorecardToken"], where)
                Path(folder, ride["runId"] + ".json").write_text(json.dumps(evidence), encoding="utf-8")
        verify = [os.environ["A2APARK"], "verify", "--key", PARK_URL, *map(str, Path(folder).iterdir())]
        verified = subprocess.run(verify, stdout=subprocess.PIPE, text=True, check=False, timeout=600)
        expect.assertEqual(verified.returncode, 0, verified.stdout)
    for route, rides in routes.items():
        print(f"{route}: {len(rides)} rides, {sum(len(ride['seen']) for ride in rides)} steps")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["plan"]:
            plan()
        case [count, *client] if count.isdigit() and client:
            judge(int(count), client)
        case _:
            sys.exit(__doc__)
