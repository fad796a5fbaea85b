#!/bin/sh
# Ends the episode, and writes its reward and its evidence, which `a2apark verify` re-checks.
exec python3 -I - "${VERIFIER_LOGS:-/logs/verifier}" "${TOOLS_URL:-http://tools:8000}" <<'PYTHON'
import json, pathlib, sys, urllib.error, urllib.request

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
try:
    result = json.load(direct.open(urllib.request.Request(sys.argv[2] + "/finish", b"", {"Authorization": "Bearer {{.Token}}"})))
except urllib.error.HTTPError as error:
    sys.exit("The episode has no result: " + error.read().decode())
pathlib.Path(sys.argv[1], "evidence.json").write_text(result["evidence"], encoding="utf-8")
pathlib.Path(sys.argv[1], "reward.json").write_text(json.dumps(result["rewards"]))
PYTHON
