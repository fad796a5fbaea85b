"""Scripted models that make the moves of a ride's example riders, for the checks of the Python package."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import ThreadingHTTPServer
from typing import Any

from scripted_model import Model, Script

# One of engine 1, one with a user, and one that wipes its rider's context.
CASES = [("dispatch", 1), ("helpdesk", 1), ("nightshift", 1)]


def played(ride: str, level: int, rider: str, seed: int = 1) -> Any:
    command = [sys.executable, "-m", "a2apark", "ride", "play", ride, f"--seed={seed}", f"--level={level}", f"--rider={rider}", "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def moves(play: Any) -> Iterator[dict[str, Any]]:
    """Yields the model's messages, as Chat Completions has them."""
    for step in play["trace"]:
        action = dict(step["action"])
        name, arguments = action.pop("type"), action.get("arguments", action)
        if name == "say":
            yield {"role": "assistant", "content": arguments["text"]}
        else:
            call = {"id": f"call_{step['step']}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            yield {"role": "assistant", "content": None, "tool_calls": [call]}
    while True:
        yield {"role": "assistant", "content": "That is all."}


def serve(script: Script) -> str:
    """Serves for as long as this process lives, and returns the base URL."""
    Model.script = script
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
