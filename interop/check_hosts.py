"""Has a Python and a JavaScript agent, each on a host of its own, play one study over TLS. hosts.sh calls it.

    check_hosts.py PYTHON_AGENTS JAVASCRIPT_AGENTS ROOTS    each list of agents is {style: URL}
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import zipfile

# Each cast has the proposer from Python and the responder from JavaScript.
CASTS = {"rpc": ("task", "task"), "rest": ("rest", "rest-stream"), "grpc": ("grpc", "grpc"), "mixed": ("message", "grpc-stream")}

expect = unittest.TestCase()


def check(python: dict[str, str], javascript: dict[str, str], roots: str, folder: str) -> None:
    def lab(*arguments: str, trusting: str = roots) -> subprocess.CompletedProcess[str]:
        settings = os.environ | {"SSL_CERT_FILE": trusting, "PARK_SHARE_SECRET": "the-interop-checks-sign-with-this-secret"}
        command = [os.environ["A2APARK"], "lab", *arguments]
        return subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, check=False, timeout=300)

    def passes(*arguments: str) -> str:
        done = lab(*arguments)
        expect.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    casts = []
    for name, (proposer, responder) in CASTS.items():
        casts += [f"--cast={name}=proposer=a2a:{python[proposer]}", f"--cast={name}=responder=a2a:{javascript[responder]}"]
    passes("new", "game.star")
    run = json.loads(passes("run", "game.star", *casts, "--set=rounds=2", "--out=run", "--json"))
    expect.assertEqual([condition["means"] for condition in run["conditions"]], [{"mean_offer": 37, "accepted": 1}] * 8)

    audit = json.loads(passes("audit", "run", "--json"))
    expect.assertEqual({check["status"] for check in audit["checks"] if check["name"].startswith("remote.")}, {"passed"})
    expect.assertEqual([agent["tls"] for agent in audit["remotes"]], [True] * 8)
    expect.assertEqual({agent["binding"] for agent in audit["remotes"]}, {"JSONRPC", "HTTP+JSON", "GRPC"})

    passes("publish", "run", "--out=run.zip")
    with zipfile.ZipFile(f"{folder}/run.zip") as package:
        for name in package.namelist():
            for private in b"10.77.", os.environ["PARK_A2A_TOKEN"].encode():
                expect.assertFalse(private in package.read(name), f"{name} holds {private!r}")

    expect.assertIn("certificate", lab("run", "game.star", *casts, "--out=untrusted", trusting=os.devnull).stderr)
    print(f"{run['calls']['total']} answers from two hosts over TLS, audited with no mismatch")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(json.loads(sys.argv[1]), json.loads(sys.argv[2]), sys.argv[3], scratch)
