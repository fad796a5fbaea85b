"""Rides with mcp 1.x or 2.x: over HTTP, bound to a run, and over stdio."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import mcp
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from plays import PARK_URL, PLAYS, Json, report


@asynccontextmanager
async def connect(transport: Any) -> AsyncIterator[tuple[Any, str]]:
    """Yields a client and the protocol version that it settled on. Only 2.x has Client."""
    if hasattr(mcp, "Client"):
        async with mcp.Client(transport) as client:
            yield client, client.protocol_version
    else:
        async with transport as (read, write, *_), mcp.ClientSession(read, write) as session:
            yield session, (await session.initialize()).protocolVersion


async def call(client: Any, tool: str, arguments: Json, refused: bool = False) -> Json:
    # The SDK checks the result against the tool's output schema. Aliases are the same in both versions.
    result = (await client.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert bool(result["isError"]) == refused, result
    data: Json = result["structuredContent"]
    assert json.loads(result["content"][0]["text"].partition("Result data (JSON): ")[2]) == data
    return data


async def tool_names(client: Any) -> set[str]:
    return {tool.name for tool in (await client.list_tools()).tools}


async def ride(name: str, transport: Any) -> None:
    async with connect(transport) as (park, version):
        assert await tool_names(park) >= {"list_rides", "start_ride", "act_in_ride", "get_scorecard"}
        listed = (await call(park, "list_rides", {}))["rides"]
        assert sum(ride["engine"] == 1 for ride in listed) == len(PLAYS)
        assert (await call(park, "start_ride", {"rideId": "no-such-ride"}, refused=True))["code"] == "UNKNOWN_RIDE"
        for play in PLAYS:
            views = [start := await call(park, "start_ride", play["start"])]
            run = {"runId": start["runId"]}
            if name == "run-bound":
                views = await ride_bound(start, play["actions"])
            else:
                views += [await call(park, "act_in_ride", {**run, "action": action}) for action in play["actions"]]
            report(f"MCP {version} {name}", views, (await call(park, "get_scorecard", run))["scorecardToken"])


async def ride_bound(start: Json, actions: list[Json]) -> list[Json]:
    async with connect(streamable_http_client(start["mcpUrl"])) as (seat, _):
        assert await tool_names(seat) >= {"observe", *start["observation"]["allowedActions"]}
        views = [await call(seat, "observe", {})]
        for action in actions:
            arguments = dict(action)
            views.append(await call(seat, arguments.pop("type"), arguments))
        return views


async def main() -> None:
    for name in "HTTP", "run-bound":
        await ride(name, streamable_http_client(PARK_URL + "/mcp"))
    program = StdioServerParameters(command=os.environ["A2APARK"], args=["mcp", "--data", os.environ["PARK_DATA"]])
    await ride("stdio", stdio_client(program))


if __name__ == "__main__":
    asyncio.run(main())
