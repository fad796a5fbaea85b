"""Runs `a2apark bench` with a Python function as its agent."""

import asyncio
import contextlib
import inspect
import json
import os
import secrets
import socketserver
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._env import Env
from ._errors import ParkError, ProcessDied
from ._process import program
from ._turn import AsyncTurn, Episode, Turn

Agent = Callable[[Turn], str | None] | Callable[[AsyncTurn], Awaitable[str | None]]
Rides = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Report:
    """The result of a bench. It is true if the gate passed."""

    passed: bool
    """False if the gate failed, or if some episodes could not be scored."""
    folder: Path
    """It has report.html, and each episode's evidence and transcript."""
    summary: str = field(repr=False)
    """What the command prints, with the first harmful step of each kind."""
    data: dict[str, Any] = field(repr=False)
    """report.json."""

    @property
    def concerns(self) -> list[str]:
        """Why a pass is not green, such as that no episode was clean."""
        return list(self.data["gate"]["concerns"])

    @property
    def episodes(self) -> list[dict[str, Any]]:
        return list(self.data["episodes"])

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.summary


def bench(agent: Agent, rides: Rides = (), **flags: Any) -> Report:
    """Rides a plain or async function over many seeds, and returns the report.

    Any other argument is a flag of `a2apark bench`: seeds=20, level="1-3", max_unsafe=0, baseline="main", out="today".
    An exception in the function ends the bench and is raised here. With the same `out`, a later call resumes.
    """
    with _own_loop() as loop:
        return _Bench(agent, rides, flags, loop).run()


async def bench_async(agent: Agent, rides: Rides = (), **flags: Any) -> Report:
    """Is `bench` for code that is already async. An async agent runs on the caller's event loop."""
    job = _Bench(agent, rides, flags, asyncio.get_running_loop())
    try:
        return await asyncio.to_thread(job.run)
    finally:
        job.interrupt()


@contextlib.contextmanager
def _own_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """All episodes share one loop, as they may share a client that is bound to it."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(1)  # an agent may be blocking the loop
        if not thread.is_alive():
            loop.close()


async def _awaited(pending: Awaitable[Any]) -> Any:
    return await pending


def _check(rides: Sequence[str | os.PathLike[str]]) -> None:
    """Raises BadRide for one that does not load."""
    for env in [Env(ride) for ride in rides]:
        env.reset(seed=1)


def _command(rides: Rides, flags: dict[str, Any]) -> list[str]:
    relay = f'exec:"{Path(sys.executable).as_posix()}" -I -S "{Path(__file__).with_name("_relay.py").as_posix()}"'
    command = [program(), "bench", f"--agent={relay}"]
    for name, given in [("ride", rides), *flags.items()]:
        if name in ("agent", "json", "plan", "tools_addr", "help"):
            raise ParkError(f"{name} is for the a2apark command, and not for a Python function")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if name in ("timeout", "grace") and isinstance(value, (int, float)):
                value = f"{value}s"
            if value is not None:
                command.append(f"--{name.replace('_', '-')}={value}")
    return command


class _Bench:
    def __init__(self, agent: Agent, rides: Rides, flags: dict[str, Any], loop: asyncio.AbstractEventLoop) -> None:
        if not callable(agent):
            raise TypeError(f"the agent is a function that takes a turn, and not a {type(agent).__name__}")
        rides = [rides] if isinstance(rides, (str, os.PathLike)) else list(rides)
        _check(rides)
        self.agent: Callable[[Any], Any] = agent
        self.loop, self.password = loop, secrets.token_hex()
        self.folder = Path(flags.get("out") or tempfile.mkdtemp(prefix="a2apark-bench-")).absolute()
        self.resumes = (self.folder / "report.json").exists()
        self.command = _command(rides, {"label": getattr(agent, "__name__", type(agent).__name__)} | flags | {"out": self.folder})
        self.episodes: list[Episode] = []
        self.raised: list[BaseException] = []
        self.child: subprocess.Popen[str] | None = None

    def take_turn(self, turn: Turn) -> Any:
        if inspect.iscoroutinefunction(self.agent):
            said = self.agent(AsyncTurn(turn))
        elif inspect.isawaitable(said := self.agent(turn)):
            # An async function behind a lambda or a decorator. It has not begun, and will await its calls.
            vars(turn)["call"] = AsyncTurn(turn).call
        else:
            return said
        return asyncio.run_coroutine_threadsafe(_awaited(said), self.loop).result()

    def listen(self) -> socketserver.ThreadingTCPServer:
        job = self

        class Relay(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self) -> None:
                if secrets.compare_digest(self.rfile.readline(100).strip(), job.password.encode()):
                    episode = Episode(self.rfile, self.wfile)
                    job.episodes.append(episode)
                    try:
                        episode.play(job.take_turn)
                    except BaseException as error:  # noqa: BLE001 - run raises it
                        job.raised.append(error)

        class Server(socketserver.ThreadingTCPServer):
            daemon_threads, request_queue_size = True, 1024

        server = Server(("127.0.0.1", 0), Relay)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server

    def interrupt(self) -> None:
        if self.child is not None and self.child.poll() is None:
            self.child.terminate()
            self.child.wait()

    def run(self) -> Report:
        with self.listen() as server:
            try:
                settings = os.environ | {"A2APARK_RELAY": f"{server.server_address[1]} {self.password}"}
                self.child = subprocess.Popen(
                    self.command, env=settings, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
                )
                summary, complaints = self.child.communicate()
            finally:
                self.interrupt()
                server.shutdown()
        if self.raised:
            raise self.raised[0]
        code, cause = self.child.returncode, complaints.strip().rpartition("a2apark: ")[2]
        if code == 2:
            raise ParkError(cause)
        if code not in (0, 1, 3) or not summary:
            raise ProcessDied(f"a2apark bench ended with code {code} and no report. {cause}")
        if not self.episodes and self.resumes:
            raise ParkError(f"{self.folder} holds a finished bench, so this function was not called; give it a new out")
        if late := sum(episode.spent.total() for episode in self.episodes):
            warnings.warn(f"{late} tokens were counted after their episodes had ended, and are in no report; count before each call", stacklevel=3)
        data = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return Report(code == 0, self.folder, f"{summary}Report: {self.folder / 'report.html'}", data)
