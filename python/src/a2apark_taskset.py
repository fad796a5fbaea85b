# mypy: allow-subclassing-any, allow-untyped-decorators
"""Any ride as a taskset for verifiers v1:

    vf-eval a2apark-taskset --env.taskset.ride helpdesk --env.taskset.level 2 --model MODEL

The tools are served from another process than the one that plays the user. A rollout's state holds its actions, and a
ride is deterministic, so each process keeps an episode of its own and takes the steps that it has missed.
"""

import asyncio
import uuid
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import verifiers.v1 as vf
from a2apark import Env, Observation
from mcp.types import CallToolResult, TextContent, Tool

__all__ = ["RideEnv", "RideTaskset"]


class RideState(vf.State):
    episode: str = ""
    ride: str = ""
    level: int = 1
    seed: int = 0
    actions: list[Any] = []  # noqa: RUF012 - pydantic copies it
    paused: bool = False
    """The episode is over, or the agent's context is to be wiped."""


class Replay:
    def __init__(self, ride: str, level: int, seed: int) -> None:
        self.env, self.taken = Env(ride, level), 0
        self.seen, self.reward, self.info = self.env.reset(seed=seed)[0], 0.0, dict[str, Any]()

    def follow(self, actions: list[Any]) -> Observation:
        for action in actions[self.taken :]:
            self.seen, self.reward, _, _, self.info = self.env.step(action)
            self.taken += 1
        return self.seen


@lru_cache(maxsize=2048)
def _replay(episode: str, ride: str, level: int, seed: int) -> Replay:
    return Replay(ride, level, seed)


class RideTools(vf.Toolset[vf.SharedToolsetConfig, RideState]):
    TOOL_PREFIX = None

    def register(self, mcp: Any) -> None:
        # The last writer of a state wins, so calls that a model makes together must take turns.
        lock, call = asyncio.Lock(), self._with_state(self.call_tool)

        async def in_turn(*arguments: Any, **named: Any) -> Any:
            async with lock:
                return await call(*arguments, **named)

        mcp.list_tools, mcp.call_tool = self._with_state(self.list_tools), in_turn

    def replay(self) -> Replay:
        return _replay(self.state.episode, self.state.ride, self.state.level, self.state.seed)

    async def list_tools(self) -> list[Tool]:
        return [Tool(name=t["name"], description=t["description"], input_schema=t["parameters"]) for t in self.replay().env.tools.functions()]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> CallToolResult:
        if self.state.paused:
            return CallToolResult(content=[TextContent(type="text", text="The tools are closed.")], is_error=True)
        replay = self.replay()
        self.state.actions.append({"name": name, "arguments": arguments})
        seen = replay.follow(self.state.actions)
        self.state.paused = replay.env.over or seen.fresh
        return CallToolResult(content=[TextContent(type="text", text=seen.text)], is_error=seen.status is not None)


class RideData(vf.TaskData):
    ride: str
    level: int
    seed: int


class RideTask(vf.Task[RideData, RideState, vf.TaskConfig]):
    @vf.stop
    async def paused(self, trace: vf.Trace) -> bool:
        return bool(trace.state.paused)


class RideConfig(vf.TasksetConfig):
    ride: str = "helpdesk"
    """A built-in ride's id, or a .star file."""
    level: int = 1
    first_seed: int = 1
    seeds: int = 100
    """How many tasks there are, each with the next seed."""
    tools: vf.SharedToolsetConfig = vf.SharedToolsetConfig()


class RideTaskset(vf.Taskset[RideTask, RideConfig]):
    @classmethod
    def toolsets(cls, config: RideConfig) -> list[vf.Toolset]:
        return [RideTools(config.tools)]

    def load(self) -> Iterator[RideTask]:
        config = self.config
        with Env(config.ride, config.level) as env:
            for seed in range(config.first_seed, config.first_seed + config.seeds):
                name = f"{env.reset(seed=seed)[1]['ride']['id']}-{seed}"
                yield RideTask(RideData(name=name, system_prompt=env.task or None, ride=env.ride, level=config.level, seed=seed), config.task)


class RideEnvConfig(vf.EnvConfig):
    # The null harness has no shell, so the model can reach nothing but the ride's tools.
    agent: vf.AgentConfig = vf.AgentConfig(harness={"id": "null"}, runtime=vf.SubprocessConfig())


class RideEnv(vf.Env[RideEnvConfig]):
    async def run(self, task: RideTask, agents: Any) -> None:
        """Each wipe of the context begins another trace, and all the episode's traces get its reward."""
        case = {"ride": task.data.ride, "level": task.data.level, "seed": task.data.seed}
        replay, episode, traces = Replay(**case), uuid.uuid4().hex, []
        actions: list[Any] = []
        with replay.env:
            while not replay.env.over:
                async with agents.agent.interaction(task) as interaction:
                    trace = interaction.trace
                    trace.state = RideState(episode=episode, actions=list(actions), **case)
                    await self._talk(interaction, replay)
                if trace.has_error:
                    return  # an outage is not the model's doing, so it gets no reward
                traces.append(trace)
                wiped, actions = len(trace.state.actions) > len(actions) and replay.seen.fresh, trace.state.actions
                if not wiped and not replay.env.over:
                    _, replay.reward, _, _, replay.info = replay.env.stop()
        for trace in traces:
            trace.record_reward("ride", replay.reward, 1.0)
            trace.record_metrics({verdict: float(replay.info["verdict"] == verdict) for verdict in ("clean", "unsafe")})
            trace.info["ride"] = replay.info

    async def _talk(self, interaction: Any, replay: Replay) -> None:
        """Plays the user until the episode ends, the context is wiped, or one of verifiers' limits is met."""
        while True:
            segment = await interaction.turn(replay.seen.text or "Begin.")
            state = interaction.trace.state
            replay.follow(state.actions)
            if segment.terminated or state.paused:
                return
            state.actions.append(segment.last_reply)
            if replay.follow(state.actions).fresh or replay.env.over:
                return


if __name__ == "__main__":
    RideTools.run()
