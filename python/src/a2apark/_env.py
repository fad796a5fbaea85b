import copy
import itertools
import operator
import os
import weakref
from typing import Any

from ._errors import EpisodeOver, ParkError
from ._observation import Observation
from ._process import Process, shared
from ._tools import Tools

Step = tuple[Observation, float, bool, bool, dict[str, Any]]

_ids = itertools.count(1)


def rides() -> list[dict[str, Any]]:
    """Lists the built-in rides, each as {id, version, title, summary, engine, levels}."""
    listed: list[dict[str, Any]] = shared().ask({"op": "rides"})["rides"]
    return listed


def locate(ride: "str | os.PathLike[str]") -> str:
    """Leaves a built-in ride's id as it is, and gives a file's whole path."""
    name = os.fspath(ride)
    return os.path.abspath(name) if name.lower().endswith(".star") else name


class Env:
    """One episode at a time of a ride, named by its id or its .star file.

    An Env is cheap: make one for each episode that is to be open at once. They share one process, and threads may each
    use their own. Until an episode ends, it gives only what an agent may see.
    """

    def __init__(self, ride: "str | os.PathLike[str]", level: int = 1) -> None:
        self.ride, self.level = locate(ride), level
        self.task = ""
        """The agent's instructions, after a reset."""
        self.tools = Tools([])
        self.over = True
        self._process: Process | None = None
        self._next_seed: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        """Starts an episode. With no seed it takes the one after the last, or draws one if it was never given any.

        `options` may have a `level`, for this episode.
        """
        options = {"level": self.level} | (options or {})
        if len(options) > 1:
            raise ParkError(f"the only option is level, and these are {sorted(options)}")
        seed = self._next_seed if seed is None else operator.index(seed)
        process, episode = shared(), next(_ids)
        start = process.ask({"op": "reset", "id": episode, "ride": self.ride, "seed": seed, **options})
        self.close()
        self._hold(process, episode)
        self.task, self.tools, self.over = start["task"], Tools(start["tools"]), False
        self._next_seed = None if seed is None else seed + 1
        return Observation(user=start.get("user"), state=start["observation"]), {"ride": start["ride"], "maxSteps": start["maxSteps"]}

    def step(self, action: Any) -> Step:
        """Calls a tool, or with a string speaks to the user. Where there is no user, a string is the final answer.

        Returns observation, reward, terminated, truncated and info. Reward and info are 0 and {} until the end.
        """
        if hasattr(action, "model_dump"):
            action = action.model_dump()
        if isinstance(action, dict) and action.get("type") in ("text", "output_text") and isinstance(action.get("text"), str):
            action = action["text"]  # a block of a model's reply
        if isinstance(action, str):
            return self._advance({"op": "step", "text": action})
        return self._advance({"op": "step", "action": self.tools.action(action)})

    def stop(self) -> Step:
        """Ends the episode of an agent that takes no more steps, and scores what it did."""
        return self._advance({"op": "stop"})

    def fork(self) -> "Env":
        """Returns an Env that stands where this one does, and goes its own way."""
        episode = next(_ids)
        self._ask({"op": "fork", "as": episode})
        fork = copy.copy(self)
        fork._hold(self._open(), episode)
        return fork

    def evidence(self, agent: str = "") -> str:
        """Signs an episode that has ended. Save the text, and `a2apark verify FILE` re-checks it."""
        return str(self._ask({"op": "evidence", "agent": agent})["evidence"])

    def close(self) -> None:
        """Forgets the episode. The process ends with the last one."""
        if self._process is not None:
            self._abandon()
        self._process, self.over = None, True

    def __enter__(self) -> "Env":  # noqa: PYI034 - Python 3.10 has no Self
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hold(self, process: Process, episode: int) -> None:
        self._process, self._id = process, episode
        self._abandon = weakref.finalize(self, process.abandoned.append, episode)

    def _open(self) -> Process:
        if self._process is None:
            raise EpisodeOver("no episode is open; call reset first")
        return self._process

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        process = self._open()
        request["id"] = self._id
        return process.ask(request)

    def _advance(self, request: dict[str, Any]) -> Step:
        step = self._ask(request)
        result, user = (None, step["result"]) if "fromUser" in step else (step["result"], None)
        self.over = step["terminated"] or step["truncated"]
        seen = Observation(result, user, step["observation"], step.get("status"), "fresh" in step)
        return seen, float(step["reward"]), step["terminated"], step["truncated"], step["info"]
