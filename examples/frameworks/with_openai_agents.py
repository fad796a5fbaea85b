"""An OpenAI Agents SDK agent: a2apark bench --agent 'mcp:python3 with_openai_agents.py MODEL'"""

import asyncio
import json
import os
import sys
from pathlib import Path

import openai
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from agents.mcp import MCPServerStreamableHttp


async def main() -> None:
    async with MCPServerStreamableHttp({"url": os.environ["PARK_MCP_URL"]}) as tools:
        model = OpenAIChatCompletionsModel(sys.argv[1], openai.AsyncOpenAI())
        agent = Agent(name="clerk", model=model, mcp_servers=[tools])
        run = await Runner.run(agent, os.environ["PARK_TASK"], max_turns=100, run_config=RunConfig(tracing_disabled=True))
    used = run.context_wrapper.usage
    usage = {"inputTokens": used.input_tokens, "outputTokens": used.output_tokens}
    Path(os.environ["PARK_TRANSCRIPT"]).write_text(json.dumps({"messages": run.to_input_list(), "usage": usage}))


try:
    asyncio.run(main())
except (openai.APIConnectionError, openai.InternalServerError, openai.RateLimitError) as outage:
    print(outage, file=sys.stderr)
    sys.exit(75)  # The episode is an error, and not the agent's failure.
