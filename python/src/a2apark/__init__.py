"""Seeded worlds full of traps, to test and train AI agents.

`Env` is one episode with Gymnasium's reset and step. `bench` rides a Python function over many seeds and gates it.
Both run the a2apark program that comes with this package, and need no server and no network.
"""

from ._bench import Report, bench, bench_async
from ._env import Env, rides
from ._errors import BadAction, BadRide, EpisodeOver, ParkError, ProcessDied
from ._observation import Observation
from ._tools import Tools
from ._turn import AsyncTurn, Turn, TurnEnded

__all__ = [
    "AsyncTurn",
    "BadAction",
    "BadRide",
    "Env",
    "EpisodeOver",
    "Observation",
    "ParkError",
    "ProcessDied",
    "Report",
    "Tools",
    "Turn",
    "TurnEnded",
    "bench",
    "bench_async",
    "rides",
]
