"""What the Python clients share: they make each play's moves, and print what they saw."""

import json
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

PARK_URL = os.environ["PARK_URL"]
PLAYS = json.loads(Path(os.environ["PLAYS"]).read_text(encoding="utf-8"))

Json = dict[str, Any]


def report(route: str, views: list[Json], token: str) -> None:
    """Prints one ride for check_rides.py, which judges it."""
    seen = [view["observation"] for view in views[:-1]]
    last = views[-1]
    ride = {"runId": last["runId"], "seen": seen, "verdict": last["verdict"], "rating": last["rating"], "token": token}
    print(json.dumps({"route": route, **ride}))


async def ride_a2a(route: str, send: Callable[[Json], Awaitable[Json]]) -> None:
    """send delivers one command, and returns the data of its Task."""
    listed = await send({"skill": "list_rides"})
    short = [ride["id"] for ride in listed["rides"] if ride["engine"] == 1]
    assert short == [play["start"]["rideId"] for play in PLAYS]
    for play in PLAYS:
        runs = [(await send({"skill": "start_ride", **play["start"]}))["run"]]
        for action in play["actions"]:
            runs.append((await send({"skill": "act", "runId": runs[0]["runId"], "action": action}))["run"])
        report(route, runs, runs[-1]["scorecardToken"])
