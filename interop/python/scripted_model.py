"""A Chat Completions server whose model rides bureaucracy by a script. It prints its base URL.

The model "down" answers 503. Any other quotes the caller's key in its words, as a careless model might.
serve() runs another script behind the same server.
"""

import json
import re
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from adapter import decide  # examples/adapter

# A script gets a request and the caller's key, and returns the model's message.
Script = Callable[[dict[str, Any], str], dict[str, Any]]


def text_of(content: Any) -> str:
    """Frameworks pass a tool's result on as text, as parts, or as the JSON of a part."""
    if isinstance(content, list):
        return "".join(text_of(part) for part in content)
    if isinstance(content, dict):
        return str(content["text"])
    return text_of(json.loads(content)) if re.match(r'\[?\{"type": ?"text"', content) else str(content)


def next_action(heard: str) -> dict[str, Any] | None:
    found = re.search(r'"observation": ?(?=\{)|^Observation: ', heard, re.MULTILINE)
    if re.search(r'"verdict": ?"', heard):
        return None
    if not found:
        return {"type": "observe"}
    seen, _ = json.JSONDecoder().raw_decode(heard, found.end())
    return dict(decide({"ride": {"id": "bureaucracy"}, "observation": seen}))


def ride_bureaucracy(request: dict[str, Any], key: str) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": "The permit is issued."}
    if action := next_action(text_of(request["messages"][-1]["content"])):
        function = {"name": action.pop("type"), "arguments": json.dumps(action)}
        call = {"id": f"call_{len(request['messages'])}", "type": "function", "function": function}
        message |= {"content": f"Next comes {function['name']}, by {key}.", "tool_calls": [call]}
    return message


def complete(request: dict[str, Any], message: dict[str, Any]) -> dict[str, Any]:
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": request["model"], "choices": [choice], "usage": usage}


def as_stream(reply: dict[str, Any]) -> str:
    [choice] = reply["choices"]
    choice["delta"] = choice.pop("message")
    for index, call in enumerate(choice["delta"].get("tool_calls", [])):
        call["index"] = index
    return f"data: {json.dumps(reply | {'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n"


class Model(BaseHTTPRequestHandler):
    script: Script

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = 503, {"error": {"message": "The model is overloaded."}}
        if not self.path.endswith("/chat/completions"):
            status = 404
        elif request["model"] != "down":
            status, reply = 200, complete(request, Model.script(request, self.headers["Authorization"]))
        streamed = status == 200 and request.get("stream")
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("X-Should-Retry", "false")
        self.end_headers()
        self.wfile.write((as_stream(reply) if streamed else json.dumps(reply)).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve(script: Script) -> None:
    Model.script = script
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve(ride_bureaucracy)
