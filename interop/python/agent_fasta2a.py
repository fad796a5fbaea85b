"""A Pydantic AI agent for the bench and the lab to call, served by fasta2a with its defaults.

Its card asks for JSON, and yet a data part fails its task. Its timestamps have no zone.
"""

import json
from collections.abc import AsyncIterator

import uvicorn
from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent, ModelMessage
from pydantic_ai.models.function import AgentInfo, DeltaThinkingPart, FunctionModel
from serving import DRAFT, answer, listen


async def stream(messages: list[ModelMessage], _: AgentInfo) -> AsyncIterator[str | dict[int, DeltaThinkingPart]]:
    reply = json.dumps(answer("task", messages[-1].parts[-1].content, [], False), ensure_ascii=False)
    yield {0: DeltaThinkingPart(content=DRAFT)}
    yield reply[:9]
    yield reply[9:]


if __name__ == "__main__":
    listener, origin = listen()
    app = agent_to_a2a(Agent(FunctionModel(stream_function=stream)), url=origin)
    print(json.dumps({"pydantic-ai": origin}), flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])
