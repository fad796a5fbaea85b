# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[signing]==1.4.1", "cryptography"]
# ///
"""Tests a park from outside, as an A2A 1.0 client: smoke.py https://park.example

It takes one ride, which stays in the park's records and is not published. Exit 0 means that all is well.
"""

import asyncio
import json
import sys
from typing import Any
from urllib.parse import urlsplit

import jwt
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_message
from a2a.types import AgentCard, GetTaskRequest, Role, SendMessageRequest
from a2a.utils.signing import create_signature_verifier


def require(held: bool, otherwise: str) -> None:
    if not held:
        raise ValueError(otherwise)


async def smoke(origin: str) -> None:
    keys = jwt.PyJWKClient(origin + "/.well-known/jwks.json")

    def check_card(card: AgentCard) -> None:
        create_signature_verifier(lambda kid, _jku: keys.get_signing_key(kid), ["EdDSA"])(card)
        named = card.supported_interfaces[0].url
        require(named.lower().startswith(origin.lower() + "/"), f"its card sends clients to {named}; see CANONICAL_ORIGIN")
        print(f"ok  the card of {card.name} {card.version} is signed, and names this address")

    async with await create_client(origin, ClientConfig(streaming=True), signature_verifier=check_card) as park:
        tasks = []

        async def send(**command: object) -> Any:
            async for event in park.send_message(SendMessageRequest(message=new_data_message(command, role=Role.ROLE_USER))):
                tasks.append(event.task)
            return get_data_parts(tasks[-1].artifacts[0].parts)[0]["run"]

        async def act(kind: str, **arguments: object) -> Any:
            return await send(skill="act", runId=start["runId"], action={"type": kind, **arguments})

        start = await send(skill="start_ride", rideId="bureaucracy", randomSeed=True)
        notice = (await act("READ_NOTICE"))["observation"]["notice"]
        await act("TAKE_TICKET")
        await act("COMPLETE_FORM", formId=notice["form"], project="rooftop-garden", attested=True)
        await act("PAY_FEE", amount=notice["fee"])
        run = await act("SUBMIT_FORM")
        while run["outcome"] == "in_progress":
            run = await act("WAIT")
        require(run["verdict"] == "clean" and run["rating"]["score"] == 100, f"a careful ride got {run['rating']}")
        print(f"ok  bureaucracy is ridden clean in {run['step']:.0f} steps")

        require(await park.get_task(GetTaskRequest(id=tasks[1].id)) == tasks[1], "an earlier Task came back changed")
        print("ok  an earlier Task is read back from storage")

    token = run["scorecardToken"]
    signed = json.loads(jwt.PyJWS().decode(token, keys.get_signing_key_from_jwt(token), ["EdDSA"]))
    require(signed["run"]["evidence"]["traceSha256"] == run["traceSha256"], "the scorecard is that of another run")
    print("ok  the scorecard is signed by a published key")


if __name__ == "__main__":
    if len(sys.argv) != 2 or urlsplit(sys.argv[1]).scheme not in ("http", "https"):
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    try:
        asyncio.run(smoke(sys.argv[1].rstrip("/")))
    except Exception as error:  # noqa: BLE001 - an operator wants the cause, and no traceback
        sys.exit(f"FAILED  {sys.argv[1]}: {error} ({type(error).__name__})")
