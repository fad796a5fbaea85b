"""The `a2apark env` process, which holds the episodes of all open environments."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import weakref
from pathlib import Path
from typing import IO, Any, cast

from ._errors import BadAction, BadRide, EpisodeOver, ParkError, ProcessDied

_ERRORS = {"bad_ride": BadRide, "bad_action": BadAction, "episode_over": EpisodeOver, "unknown_episode": EpisodeOver}
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def program() -> str:
    """Returns the path of the a2apark program: $A2APARK_PROGRAM, or the one in this package."""
    path = os.environ.get("A2APARK_PROGRAM") or str(Path(__file__).with_name("bin") / ("a2apark.exe" if os.name == "nt" else "a2apark"))
    if not os.path.isfile(path):
        raise ParkError(f"there is no a2apark program at {path}; install the package with pip, or set A2APARK_PROGRAM")
    return path


def _end(child: "subprocess.Popen[bytes]", complaints: IO[bytes], owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it, which leaves its parent's child alone
        child.kill()
        with contextlib.suppress(BrokenPipeError):
            child.communicate()
        complaints.close()


class Process:
    """It ends when nothing refers to it any more, or with Python. Threads may share it."""

    def __init__(self) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 - it is closed with the process
        # In a session of its own, so that Ctrl-C in a terminal loses no episode.
        self.child = subprocess.Popen(
            [program(), "env"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._complaints, start_new_session=True
        )
        self._requests, self._replies = cast(IO[bytes], self.child.stdin), cast(IO[bytes], self.child.stdout)
        self._owner, self._lock = os.getpid(), threading.Lock()
        self._end = weakref.finalize(self, _end, self.child, self._complaints, self._owner)
        self._death = ""
        # Ids of episodes to close with the next request. A finalizer adds them, which may run inside `ask`.
        self.abandoned: list[int] = []

    def usable(self) -> bool:
        return self._owner == os.getpid() and not self._death and self.child.poll() is None

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            line = _encode(request)
        except (TypeError, ValueError) as error:
            raise (BadAction if "action" in request else ParkError)(f"it cannot be written as JSON: {error}") from None
        if self._owner != os.getpid():
            raise ProcessDied("the episode belongs to the process that this one was forked from; reset it here")
        with self._lock:
            while self.abandoned:
                self._exchange(_encode({"op": "close", "id": self.abandoned.pop()}))
            reply: dict[str, Any] = json.loads(self._exchange(line))
        if "error" in reply:
            raise _ERRORS.get(reply["error"]["code"], ParkError)(reply["error"]["message"])
        return reply

    def _exchange(self, line: str) -> str:
        if self._death:
            raise ProcessDied(self._death)
        try:
            self._requests.write(line.encode() + b"\n")
            self._requests.flush()
            reply = self._replies.readline()
        except OSError:
            reply = b""
        except BaseException:
            # The reply that is still to come would be taken for the next request's.
            self._death = "a2apark was ended, since a request to it was interrupted"
            self._end()
            raise
        if reply.endswith(b"\n"):
            return reply.decode()
        code = self.child.wait()
        self._complaints.seek(0)
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        self._death = f"a2apark {how}. {self._complaints.read(2000).decode(errors='replace')}".strip()
        self._end()
        raise ProcessDied(self._death)


_shared: weakref.WeakValueDictionary[int, Process] = weakref.WeakValueDictionary()
_starting = threading.Lock()


def shared() -> Process:
    """Returns this Python process's own, and starts it if there is none."""
    with _starting:
        process = _shared.get(os.getpid())
        if process is None or not process.usable():
            process = _shared[os.getpid()] = Process()
        return process
