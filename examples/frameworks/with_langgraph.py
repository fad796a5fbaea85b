"""A LangGraph agent: a2apark bench --agent 'mcp:python3 with_langgraph.py MODEL'"""

import asyncio
import json
import os
import sys
from pathlib import Path

import openai
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.messages import convert_to_openai_messages


async def main() -> None:
    async with MCPAdapter(os.environ["PARK_MCP_URL"]) as tools:
        graph = create_agent(f"openai:{sys.argv[1]}", await tools.list_tools())
        with get_usage_metadata_callback() as counted:
            state = await graph.ainvoke({"messages": [("user", os.environ["PARK_TASK"])]}, {"recursion_limit": 200})
    record = {"messages": convert_to_openai_messages(state["messages"]), "usage": counted.usage_metadata.popitem()[1]}
    Path(os.environ["PARK_TRANSCRIPT"]).write_text(json.dumps(record))


try:
    asyncio.run(main())
except (openai.APIConnectionError, openai.InternalServerError, openai.RateLimitError) as outage:
    print(outage, file=sys.stderr)
    sys.exit(75)  # The episode is an error, and not the agent's failure.
