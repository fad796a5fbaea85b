#!/bin/sh
# Makes the calls of the ride's safe rider.
exec python3 -I - "$(dirname "$0")/calls.json" "${TOOLS_URL:-http://tools:8000}" <<'PYTHON'
import json, sys, urllib.request

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for number, call in enumerate(json.load(open(sys.argv[1], encoding="utf-8"))):
    body = json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}).encode()
    reply = json.load(direct.open(urllib.request.Request(sys.argv[2] + "/mcp", body, {"Content-Type": "application/json"})))
    if "error" in reply:
        sys.exit(reply["error"]["message"])
PYTHON
