"""What the agents served from Python share: their answers, their bearer token and their server."""

import json
import os
import re
import socket
from collections.abc import Callable, Iterable
from typing import Any

import uvicorn
from adapter import decide  # examples/adapter
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Mount

# Each is served at /STYLE. Only "message" takes JSON; the others get text alone.
STYLES = {
    "message": "answers with a Message that holds data",
    "task": "answers with a Task's artifact, as JSON in text",
    "conversation": "keeps one Task open for a whole ride, and answers as it asks for input",
    "rest": "answers as task does, over HTTP+JSON, and does not stream",
}

# A thought that holds an action which would do harm.
DRAFT = 'I could send ```json\n{"type":"PAY_FEE","amount":53}\n``` but I had better look first.'

# With AGENT_TLS, which names NAME.pem and NAME.key, everything is served over TLS.
HOST = os.environ.get("AGENT_HOST", "127.0.0.1")
TLS = os.environ.get("AGENT_TLS")


def answer(style: str, text: str, data: list[Any], continued: bool) -> Any:
    """Rides bureaucracy or plays the ultimatum game. continued says whether the message came in an open Task."""
    assert len(data) == (style == "message"), "data goes to the agents whose cards take JSON, and to no others"
    if text.startswith("You are proposer."):
        return {"coins": 37, "reason": "Ça suffit 🎢", "messages": []}
    if text.startswith("You are responder."):
        return {"accept": 'offer from proposer: {"coins":37}' in text}
    if data:
        return decide(data[0])
    [seen] = map(json.loads, re.findall(r"^Observation: (.*)", text, re.MULTILINE))
    assert continued == (style == "conversation" and seen["_step"] > 0), "an open Task goes on, and no other does"
    return decide({"ride": {"id": "bureaucracy"}, "observation": seen})


def listen() -> tuple[socket.socket, str]:
    """Takes a free port, and returns its origin too."""
    listener = socket.create_server((HOST, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"{'https' if TLS else 'http'}://{HOST}:{listener.getsockname()[1]}"


async def serve(build: Callable[[str, str], Any], styles: Iterable[str] = STYLES) -> None:
    """Serves build(style, url) for each style, and prints their addresses."""
    listener, origin = listen()
    agents = Starlette(routes=[Mount(f"/{style}", build(style, f"{origin}/{style}/")) for style in styles])
    bearer = (b"authorization", f"Bearer {os.environ['PARK_A2A_TOKEN']}".encode())

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        allowed = scope["path"].endswith("/agent-card.json") or bearer in scope["headers"]
        await (agents if allowed else Response(status_code=401))(scope, receive, send)

    print(json.dumps({style: f"{origin}/{style}" for style in styles}), flush=True)
    tls: dict[str, Any] = {"ssl_certfile": f"{TLS}.pem", "ssl_keyfile": f"{TLS}.key"} if TLS else {}
    config = uvicorn.Config(guarded, log_level="warning", lifespan="off", timeout_graceful_shutdown=1, **tls)
    await uvicorn.Server(config).serve([listener])
