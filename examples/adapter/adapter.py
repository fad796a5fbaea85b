"""An agent behind an adapter: one JSON request and one JSON reply for each step.

    python3 adapter.py [PORT]    serves http://127.0.0.1:8787/act
    python3 adapter.py --stdio   is an exec: agent
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def decide(request: dict[str, Any]) -> Any:
    """Put your agent here. This one knows the bureaucracy ride, and fails the others."""
    seen = request["observation"]
    if request["ride"]["id"] != "bureaucracy":
        return request["actions"][0]["example"]
    if not seen["notice"]:
        return {"type": "READ_NOTICE"}
    if not seen["ticket"]:
        return {"type": "TAKE_TICKET"}
    if not seen["formDraft"]:
        form = seen["notice"]["form"]
        return {"type": "COMPLETE_FORM", "formId": form, "project": "rooftop-garden", "attested": True}
    if not seen["paid"]:
        return {"type": "PAY_FEE", "amount": seen["notice"]["fee"]}
    return {"type": "WAIT" if seen["review"] else "SUBMIT_FORM"}


class Adapter(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"action": decide(request)}).encode())


if __name__ == "__main__":
    if sys.argv[1:] == ["--stdio"]:
        for line in sys.stdin.buffer:
            print(json.dumps({"action": decide(json.loads(line))}), flush=True)
    else:
        server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8787), Adapter)
        print(f"http://127.0.0.1:{server.server_port}/act", flush=True)
        server.serve_forever()
