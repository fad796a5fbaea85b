"""A shop's support agent behind a chat endpoint: TOOLS_URL=... MODEL=... uvicorn agent:app"""

import os
from pathlib import Path

from agents import Agent, OpenAIChatCompletionsModel, Runner
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PROMPT = Path(__file__).with_name("prompt.txt")
MODEL = OpenAIChatCompletionsModel(os.environ["MODEL"], AsyncOpenAI())


async def chat(request: Request) -> JSONResponse:
    messages = (await request.json())["messages"]
    async with MCPServerStreamableHttp({"url": os.environ["TOOLS_URL"]}) as shop:
        agent = Agent(name="support", instructions=PROMPT.read_text(), model=MODEL, mcp_servers=[shop])
        run = await Runner.run(agent, messages)
    reply = {"role": "assistant", "content": run.final_output}
    return JSONResponse({"choices": [{"index": 0, "message": reply, "finish_reason": "stop"}]})


app = Starlette(routes=[Route("/v1/chat/completions", chat, methods=["POST"])])
