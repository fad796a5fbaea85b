"""Rides with a2a-sdk 0.3, with and without streaming."""

import asyncio
import unittest
import uuid

import httpx
from a2a.client import ClientConfig, ClientFactory
from a2a.client.errors import A2AClientJSONRPCError
from a2a.types import (
    DataPart,
    Message,
    Part,
    Role,
    TaskIdParams,
    TaskQueryParams,
    TaskState,
)
from plays import PARK_URL, Json, ride_a2a

expect = unittest.TestCase()


async def ride(http: httpx.AsyncClient, streaming: bool) -> None:
    client = await ClientFactory.connect(PARK_URL, ClientConfig(streaming=streaming, httpx_client=http))
    tasks = []

    async def send(command: Json) -> Json:
        message = Message(message_id=str(uuid.uuid4()), role=Role.user, parts=[Part(DataPart(data=command))])
        [(task, _)] = [event async for event in client.send_message(message)]
        assert task.status.state == TaskState.completed
        tasks.append(task)
        data: Json = task.artifacts[0].parts[0].root.data
        return data

    await ride_a2a(f"A2A 0.3 JSONRPC{' stream' * streaming}", send)

    for task in *tasks[:3], tasks[-1]:
        expect.assertEqual(await client.get_task(TaskQueryParams(id=task.id)), task)
    with expect.assertRaisesRegex(A2AClientJSONRPCError, "-32001"):
        await client.get_task(TaskQueryParams(id="no-such-task"))
    with expect.assertRaisesRegex(A2AClientJSONRPCError, "-32002"):
        await client.cancel_task(TaskIdParams(id=tasks[-1].id))
    with expect.assertRaisesRegex(A2AClientJSONRPCError, "-32602.*no-such-ride"):
        await send({"skill": "start_ride", "rideId": "no-such-ride"})


async def main() -> None:
    async with httpx.AsyncClient(timeout=60) as http:
        for streaming in False, True:
            await ride(http, streaming)


if __name__ == "__main__":
    asyncio.run(main())
