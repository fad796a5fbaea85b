"""Rides with a2a-sdk 1.x, over each binding, with and without streaming."""

import asyncio
import itertools
import unittest
from typing import Any

import grpc
import jwt
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_message
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    Role,
    SendMessageRequest,
    TaskState,
)
from a2a.utils.errors import (
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
)
from a2a.utils.signing import InvalidSignaturesError, create_signature_verifier
from plays import PARK_URL, Json, ride_a2a

expect = unittest.TestCase()
keys = jwt.PyJWKClient(PARK_URL + "/.well-known/jwks.json")


def verify_card(card: Any) -> None:
    verify = create_signature_verifier(lambda kid, _jku: keys.get_signing_key(kid), ["EdDSA"])
    verify(card)
    forged = type(card)()
    forged.CopyFrom(card)
    forged.name = "Another park"
    expect.assertRaises(InvalidSignaturesError, verify, forged)


async def ride(binding: str, streaming: bool) -> None:
    config = ClientConfig(
        streaming=streaming, supported_protocol_bindings=[binding], grpc_channel_factory=grpc.aio.insecure_channel
    )
    async with await create_client(PARK_URL, config, signature_verifier=verify_card) as client:
        tasks = []

        async def send(command: Json) -> Json:
            request = SendMessageRequest(message=new_data_message(command, role=Role.ROLE_USER))
            [event] = [event async for event in client.send_message(request)]
            assert event.task.status.state == TaskState.TASK_STATE_COMPLETED
            tasks.append(event.task)
            data: Json = get_data_parts(event.task.artifacts[0].parts)[0]
            return data

        await ride_a2a(f"A2A 1.0 {binding}{' stream' * streaming}", send)

        for task in *tasks[:3], tasks[-1]:
            expect.assertEqual(await client.get_task(GetTaskRequest(id=task.id)), task)
        assert not (await client.list_tasks(ListTasksRequest())).tasks
        with expect.assertRaises(TaskNotFoundError):
            await client.get_task(GetTaskRequest(id="no-such-task"))
        with expect.assertRaises(TaskNotCancelableError):
            await client.cancel_task(CancelTaskRequest(id=tasks[-1].id))
        with expect.assertRaisesRegex(InvalidParamsError, "no-such-ride"):
            await send({"skill": "start_ride", "rideId": "no-such-ride"})


async def main() -> None:
    for binding, streaming in itertools.product(["JSONRPC", "HTTP+JSON", "GRPC"], [False, True]):
        await ride(binding, streaming)


if __name__ == "__main__":
    asyncio.run(main())
