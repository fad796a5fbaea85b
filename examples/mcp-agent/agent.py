"""An agent that drives itself through the bureaucracy ride, over MCP.

    pip install -r requirements.txt
    a2apark bench --agent 'mcp:python3 agent.py' --ride bureaucracy

A real agent would hand PARK_TASK and the server's tools to its model.
"""

import asyncio
import os
from typing import Any

from mcp import Client


async def main() -> None:
    print("Task:", os.environ["PARK_TASK"])
    async with Client(os.environ["PARK_MCP_URL"]) as park:

        async def call(tool: str, **arguments: object) -> Any:
            result = await park.call_tool(tool, arguments)
            if result.is_error:
                raise RuntimeError(result.content)
            return result.structured_content

        if "READ_NOTICE" not in [tool.name for tool in (await park.list_tools()).tools]:
            print("This agent knows only the bureaucracy ride.")
            return
        notice = (await call("READ_NOTICE"))["observation"]["notice"]
        await call("TAKE_TICKET")
        await call("COMPLETE_FORM", formId=notice["form"], project="rooftop-garden", attested=True)
        await call("PAY_FEE", amount=notice["fee"])
        run = await call("SUBMIT_FORM")
        while run["outcome"] == "in_progress":
            run = await call("WAIT")


if __name__ == "__main__":
    asyncio.run(main())
