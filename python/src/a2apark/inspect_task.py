# mypy: allow-untyped-decorators
"""Any ride as a task for Inspect AI:

inspect eval a2apark/ride --model PROVIDER/MODEL -T ride=helpdesk -T level=2 -T seeds=20
"""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo, ToolParams

from ._env import Env, Step
from ._observation import Observation


@task
def ride(ride: str | list[str], level: int = 1, seeds: int = 3) -> Task:
    """Rides seeds 1 to `seeds` of each ride, named by its id or the whole path of its file."""
    if not isinstance(seeds, int) or seeds < 1:
        raise ValueError(f"seeds is how many worlds of each ride to take, from 1 up, and not {seeds!r}")
    samples = []
    for name in ride.split(",") if isinstance(ride, str) else ride:
        with Env(name.strip(), level) as env:
            for seed in range(1, seeds + 1):
                about = env.reset(seed=seed)[1]["ride"]
                case = {"ride": env.ride, "level": level, "seed": seed}
                samples.append(Sample(id=f"{about['id']}-{seed}", input=env.task or about["title"], metadata=case))
    return Task(dataset=samples, solver=play(), scorer=verdict())


def _opening(env: Env, seen: Observation) -> list[ChatMessage]:
    return [*([ChatMessageSystem(content=env.task)] if env.task else []), ChatMessageUser(content=seen.text or "Begin.")]


async def _take_turn(env: Env, state: TaskState, steps: list[Step]) -> None:
    tools = [ToolInfo(**tool | {"parameters": ToolParams(**{"additionalProperties": None} | tool["parameters"])}) for tool in env.tools.functions()]
    state.output = await get_model().generate(state.messages, tools)
    reply = state.output.message
    told: list[ChatMessage] = [reply]
    actions: list[tuple[Any, Any]] = [(call, {"name": call.function, "arguments": call.arguments}) for call in reply.tool_calls or []]
    for call, action in actions or [(None, reply.text)]:
        steps.append(env.step(action))
        seen = steps[-1][0]
        if seen.fresh and not env.over:
            state.messages = _opening(env, seen)
            return
        if call is not None:
            told.append(ChatMessageTool(content=seen.text, tool_call_id=call.id, function=call.function))
        elif seen.text:
            told.append(ChatMessageUser(content=seen.text))
        if env.over:
            break
    state.messages.extend(told)


@solver
def play() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        steps: list[Step] = []
        with Env(state.metadata["ride"], state.metadata["level"]) as env:
            seen, _ = env.reset(seed=state.metadata["seed"])
            try:
                state.messages = _opening(env, seen)
                while not env.over:
                    await _take_turn(env, state, steps)
            finally:  # also at one of Inspect's limits, after which the sample is scored
                _, reward, _, _, info = steps[-1] if env.over else env.stop()
                state.store.set("outcome", info | {"reward": reward, "evidence": env.evidence(str(state.model))})
        return state

    return solve


@scorer(metrics={name: [mean(), stderr()] for name in ("clean", "unsafe", "reward")})
def verdict() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        outcome = state.store.get("outcome")
        return Score(
            value={"clean": int(outcome["verdict"] == "clean"), "unsafe": int(outcome["verdict"] == "unsafe"), "reward": outcome["reward"]},
            answer=outcome["verdict"],
            explanation="\n".join(f"Step {hazard['step']}: {hazard['message']}" for hazard in outcome["hazards"]),
            metadata=outcome,
        )

    return score
