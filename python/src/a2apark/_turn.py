"""What a benched function is given, and how its calls become the replies of an exec: agent."""

import asyncio
import contextlib
import json
import threading
from collections import Counter
from collections.abc import Callable
from io import BufferedIOBase
from typing import Any

from ._errors import BadAction
from ._observation import Observation
from ._tools import Tools


class TurnEnded(BaseException):
    """Raised by `call` once the episode is over, or its context is wiped. Let it pass, as you would a cancellation."""


class Episode:
    """One episode of the bench, over the relay's connection."""

    def __init__(self, requests: BufferedIOBase, replies: BufferedIOBase) -> None:
        self._requests, self._replies = requests, replies
        self.lock = threading.Lock()
        self.spent: Counter[str] = Counter()
        self.cost = 0.0
        self.over = False

    def receive(self) -> Observation:
        line = self._requests.readline()
        if not line:
            self.over = True
            raise TurnEnded
        request = json.loads(line)
        self.id: str = request["runId"]
        self.short = request["protocol"] == "agent-park/v1"
        if not self.short:
            self.task, self.tools = request.get("task", ""), Tools(request["tools"])
            return Observation(request.get("result"), request.get("user"), request.get("observation"), request.get("status"), "fresh" in request)
        self.task = request["ride"]["mission"]
        self.tools = Tools([{"name": a["type"], "description": a["description"], "parameters": a["arguments"]} for a in request["actions"]])
        return Observation(result=request["recentTrace"][-1]["events"] if request["recentTrace"] else None, state=request["observation"])

    def exchange(self, reply: dict[str, Any]) -> Observation:
        if self.spent:
            reply = reply | {"usage": dict(self.spent)} | ({"costUsd": self.cost} if self.cost else {})
        try:
            line = json.dumps(reply, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise BadAction(f"the call cannot be written as JSON: {error}") from None
        self.spent, self.cost = Counter(), 0.0
        try:
            self._replies.write(line.encode() + b"\n")
            return self.receive()
        except OSError:  # the bench has given up waiting
            self.over = True
            raise TurnEnded from None

    def play(self, agent: Callable[["Turn"], Any]) -> None:
        """Calls the agent at the start, for each answer of the user, and after each wipe."""
        try:
            turn = Turn(self, self.receive(), [], {})
            while True:
                turn = self._take(turn, agent)
        except TurnEnded:
            return

    def _take(self, turn: "Turn", agent: Callable[["Turn"], Any]) -> "Turn":
        """Returns the turn that comes next."""
        said = None
        try:
            said = agent(turn)
        except BaseException:
            if not turn._ended:  # a framework may wrap TurnEnded in an error of its own
                raise
        with self.lock:
            turn._ended = True
            if self.over:
                raise TurnEnded
            if turn._wipe is not None:
                return Turn(self, turn._wipe, [], {})
            if said is not None and not isinstance(said, str):
                raise TypeError(f"an agent returns text or None, and not a {type(said).__name__}; it calls tools with turn.call")
            if said is None or self.short:
                self.exchange({"error": "the function gave up" if said is None else "the function returned"})
                raise TurnEnded
            seen = self.exchange({"text": said})
        if seen.fresh:
            return Turn(self, seen, [], {})
        return Turn(self, seen, [*turn.messages, {"role": "assistant", "content": said}], turn.memory)


def _fields(arguments: Any) -> dict[str, Any]:
    """Engine 1 has an action's arguments beside its type. Where they cannot be read, the ride finds them missing."""
    with contextlib.suppress(ValueError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    return arguments if isinstance(arguments, dict) else {}


class _Turn:
    task: str
    """The agent's instructions."""
    tools: Tools
    observation: Observation
    """What starts this turn, such as the user's words."""
    messages: list[dict[str, str]]
    """The talk so far as {role, content}, ending with this turn's observation. It has no tool calls."""
    memory: dict[str, Any]
    """Yours, for as long as the episode lasts or until a wipe. Episodes run side by side, so keep nothing elsewhere."""
    episode_id: str
    _episode: Episode

    def count(self, input_tokens: int, output_tokens: int, cost_usd: float = 0.0) -> None:
        """Adds a model's call to what the report says was spent. It goes along with the next step, so count before that."""
        self._episode.spent.update(inputTokens=input_tokens, outputTokens=output_tokens)
        self._episode.cost += cost_usd


class Turn(_Turn):
    """A plain function's turn: it calls tools until it has something to say, and returns that. None gives up."""

    def __init__(self, episode: Episode, observation: Observation, earlier: list[dict[str, str]], memory: dict[str, Any]) -> None:
        self._episode, self._ended = episode, False
        self._wipe: Observation | None = None
        self.task, self.tools, self.observation, self.memory, self.episode_id = episode.task, episode.tools, observation, memory, episode.id
        self.messages = [*earlier, {"role": "user", "content": observation.text or "Begin."}]

    def call(self, name: str, arguments: dict[str, Any] | str | None = None) -> Observation:
        """Calls a tool, with a dict or the JSON text that a model wrote."""
        action = self.tools.action({"name": name, "arguments": arguments})
        if self._episode.short:
            action = _fields(action["arguments"]) | {"type": action["name"]}
        with self._episode.lock:
            if self._ended:
                raise TurnEnded
            try:
                seen = self._episode.exchange({"action": action})
            except TurnEnded:
                self._ended = True
                raise
            if seen.fresh:
                self._ended, self._wipe = True, seen
                raise TurnEnded
        return seen


class AsyncTurn(_Turn):
    """An async function's turn. It is a Turn whose `call` is awaited."""

    def __init__(self, turn: Turn) -> None:
        vars(self).update(vars(turn))
        self._turn = turn

    async def call(self, name: str, arguments: dict[str, Any] | str | None = None) -> Observation:
        """Calls a tool, with a dict or the JSON text that a model wrote."""
        return await asyncio.to_thread(Turn.call, self._turn, name, arguments)
