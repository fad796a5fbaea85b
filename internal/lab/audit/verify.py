"""Check an unpacked A2APark lab package, offline.

    python3 -I verify.py [DIR] [--key JWKS_FILE]

It needs Python 3.9 or later and nothing else. It only reads, and runs no code
from the package. It checks each file's hash, unlisted files, the signatures, the
chains, answers against Artifacts, imports and counts. Prompts, routing, rules,
measures and time stamps are left to `a2apark lab audit`.

Exit codes: 0 all checks passed, 1 a mismatch, 2 the folder or key cannot be read,
3 no mismatch, but trials are left to play.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

if sys.hexversion < 0x03090000:
    sys.exit("verify.py needs Python 3.9 or later")

MAX_LINE = 16 << 20
MAX_DOCUMENT = 128 << 20
MAX_FILE = 4 << 30
MAX_ENTRIES = 1_000_000
MAX_MISMATCHES = 100
CHECKS = ("files", "signatures", "design", "chains", "answers", "imports", "counts")
COUNTS = ("decisions", "calls", "imported", "rejected", "cardFetches", "tasks", "getTasks", "httpPairs", "records", "privateMessages")
# What macOS and Windows leave wherever a person has looked.
LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\._.*")

# Ed25519 (RFC 8032), verification only. A point is (X, Y, Z, T) in extended coordinates.

Point = tuple[int, int, int, int]
PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, PRIME) % PRIME


def add(p: Point, q: Point) -> Point:
    a, b = (p[1] - p[0]) * (q[1] - q[0]), (p[1] + p[0]) * (q[1] + q[0])
    c, d = 2 * D * p[3] * q[3] % PRIME, 2 * p[2] * q[2]
    e, f, g, h = (b - a) % PRIME, (d - c) % PRIME, (d + c) % PRIME, (b + a) % PRIME
    return e * f % PRIME, g * h % PRIME, f * g % PRIME, e * h % PRIME


def multiply(n: int, p: Point) -> Point:
    total = (0, 1, 1, 0)
    for bit in bin(n)[2:]:
        total = add(total, total)
        if bit == "1":
            total = add(total, p)
    return total


def decode_point(encoded: bytes) -> Point:
    odd, y = divmod(int.from_bytes(encoded, "little"), 1 << 255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, PRIME) % PRIME
    x = pow(square, (PRIME + 3) // 8, PRIME)
    if x * x % PRIME != square:
        x = x * pow(2, (PRIME - 1) // 4, PRIME) % PRIME
    if len(encoded) != 32 or y >= PRIME or x * x % PRIME != square or (x == 0 and odd):
        raise ValueError("a key or signature is no point on the curve")
    if x % 2 != odd:
        x = PRIME - x
    return x, y, 1, x * y % PRIME


BASE = decode_point((4 * pow(5, -1, PRIME) % PRIME).to_bytes(32, "little"))


def signed_by(key: bytes, message: bytes, signature: bytes) -> bool:
    s = int.from_bytes(signature[32:], "little")
    if len(signature) != 64 or s >= ORDER:
        return False
    k = int.from_bytes(hashlib.sha512(signature[:32] + key + message).digest(), "little") % ORDER
    left, right = multiply(s, BASE), add(decode_point(signature[:32]), multiply(k, decode_point(key)))
    return all((left[i] * right[2] - right[i] * left[2]) % PRIME == 0 for i in (0, 1))


# Encodings


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def to_base64(content: bytes) -> bytes:
    return base64.urlsafe_b64encode(content).rstrip(b"=")


def from_base64(text: bytes) -> bytes:
    content = base64.urlsafe_b64decode(text + b"==")
    # Python would skip stray characters and spare bits, and so miss a changed byte.
    if to_base64(content) != text:
        raise ValueError("it is not plain base64url")
    return content


def parse(text: str | bytes) -> Any:
    """Reads JSON, and refuses a repeated name, which two readers might take differently."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) != len(pairs):
            raise ValueError("a name is repeated")
        return members

    return json.loads(text, object_pairs_hook=unique)


def keys_in(jwks: bytes) -> dict[str, bytes]:
    """Returns Ed25519 keys by their RFC 7638 thumbprints, whatever ids they claim."""
    keys = {}
    for key in parse(jwks)["keys"]:
        if key.get("crv") == "Ed25519":
            members = json.dumps({"crv": "Ed25519", "kty": "OKP", "x": key["x"]}, separators=(",", ":"))
            keys[to_base64(hashlib.sha256(members.encode()).digest()).decode()] = from_base64(key["x"].encode())
    return keys


# The package

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError)


class Refused(Exception):
    """There is no going on."""


class Package:
    """The regular files under one folder, and what has been found about them."""

    def __init__(self, root: Path) -> None:
        self.sizes: dict[str, int] = {}
        self.root = root
        self.made: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.mismatches: list[str] = []
        self.keys: dict[str, bytes] = {}
        self.manifest_hash = ""
        self.litter: list[str] = []
        # The trials that an agent or the study stopped, and those not begun or cut short from outside.
        self.stopped: list[str] = []
        self.unplayed: list[str] = []

    def list_files(self) -> None:
        folders, entries = [self.root], 0
        while folders:
            for entry in os.scandir(folders.pop()):
                if (entries := entries + 1) > MAX_ENTRIES:
                    raise Refused(f"the folder holds more than {MAX_ENTRIES} files")
                info, name = entry.stat(follow_symlinks=False), Path(entry.path).relative_to(self.root).as_posix()
                if stat.S_ISDIR(info.st_mode):
                    folders.append(Path(entry.path))
                elif stat.S_ISREG(info.st_mode) and LITTER.fullmatch(entry.name):
                    self.litter.append(name)
                elif self.hold("files", name, stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE, "it is a link, a device or over 4 GiB"):
                    self.sizes[name] = info.st_size

    def path(self, name: str) -> Path:
        """Only a file that was found opens, so no name in a document leads outside."""
        if name not in self.sizes:
            raise FileNotFoundError(f"{name} is missing")
        return self.root / name

    def read(self, name: str) -> bytes:
        if self.sizes.get(name, 0) > MAX_DOCUMENT:
            raise ValueError(f"{name} is over {MAX_DOCUMENT >> 20} MiB")
        return self.path(name).read_bytes()

    def digest(self, name: str) -> str:
        digest = hashlib.sha256()
        with self.path(name).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()

    def hold(self, check: str, place: str, ok: bool, otherwise: str) -> bool:
        self.made[check] += 1
        if not ok:
            self.failed[check] += 1
            self.mismatches.append(f"{check}: {place}: {otherwise}")
            if len(self.mismatches) >= MAX_MISMATCHES:
                raise Refused(f"stopped after {MAX_MISMATCHES} mismatches")
        return ok

    @contextmanager
    def checking(self, check: str, place: str) -> Iterator[None]:
        """Makes a missing or malformed file a mismatch, and goes on."""
        try:
            yield
        except MALFORMED as error:
            self.hold(check, place, False, f"it cannot be read ({type(error).__name__}: {error})")

    def payload(self, name: str, purpose: str) -> Any:
        header, payload, signature = self.read(name).split(b".")
        fields = parse(from_base64(header))
        key = self.keys.get(fields["kid"])
        sound = key is not None and fields["alg"] == "EdDSA" and fields["typ"] == purpose
        self.hold("signatures", name, sound and signed_by(key or b"", header + b"." + payload, from_base64(signature)), "the run's key did not sign it")
        return parse(from_base64(payload))

    def checkpoint(self, name: str, **due: object) -> Any:
        with self.checking("signatures", name):
            says = self.payload(name, "a2apark-lab-checkpoint+jws")
            due.update(format="a2apark-lab-checkpoint/1", manifest=self.manifest_hash)
            self.hold("signatures", name, all(says.get(field) == due[field] for field in due), "it vouches for something else")
            return says
        return {}


class Trial:
    """What must be known across the attempts at one trial."""

    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name
        self.ends: list[dict[str, object]] = []
        # By invocation: the stage, try, prompt hash, text hash and origin of each paid answer.
        self.paid: dict[str, tuple[object, ...]] = {}
        self.answer_files: set[str] = set()


class Attempt:
    """Follows one log, a record at a time."""

    def __init__(self, trial: Trial, number: int) -> None:
        self.trial, self.package, self.number = trial, trial.package, number
        self.folder = f"trials/{trial.name}/attempt-{number:03}"
        self.place = self.log = self.folder + "/events.jsonl"
        self.counts: Counter[str] = Counter()
        self.status, self.reason = "killed", ""
        self.requests: dict[int, str] = {}
        self.prompts: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.accepted: dict[str, Any] = {}
        self.answered: set[str] = set()
        # Engine 2 announces the stages that happen, and may go on without an answer to some.
        self.announced: set[str] = set()
        self.forfeited: set[str] = set()
        self.ended_early = False

    def hold(self, check: str, ok: bool, otherwise: str) -> bool:
        return self.package.hold(check, self.place, ok, otherwise)

    def check(self, cited: bool) -> None:
        seq, first, head, torn = 0, "", "0" * 64, b""
        with self.package.path(self.log).open("rb") as file:
            while line := file.readline(MAX_LINE + 1):
                if not line.endswith(b"\n"):
                    if len(torn := line) > MAX_LINE:
                        raise ValueError(f"line {seq + 1} is over {MAX_LINE >> 20} MiB")
                    break
                seq, prev, head = seq + 1, head, sha256(line[:-1])
                first, self.place = first or head, f"{self.log} record {seq}"
                with self.package.checking("chains", self.place):
                    record = parse(line)
                    self.hold("chains", record["seq"] == seq and record["prev"] == prev and self.status == "killed", "it does not follow the record before")
                    self.hold("design", (seq == 1) == (record["type"] == "attempt_started"), "attempt_started must come first, and once")
                    self.follow(record, head)
        self.counts["records"] = seq
        self.hold("chains", cited or (self.status != "killed" and not torn), "the log is cut, and no later attempt cites it")
        whose = {"trial": self.trial.name, "attempt": self.number}
        self.package.checkpoint(self.folder + "/start.jws", kind="start", seq=1, head=first, **whose)
        self.package.checkpoint(self.folder + "/end.jws", kind="end", seq=seq, head=head, **whose)
        tail = {"tornBytes": len(torn), "tornSha256": sha256(torn)} if torn else {}
        self.trial.ends.append({"attempt": self.number, "seq": seq, "head": head, **tail})

    def follow(self, record: Any, digest: str) -> None:
        kind = record["type"]
        if kind in ("call_started", "answer_imported"):
            self.hold("chains", sha256(record["prompt"]) == record["promptSha256"], "the prompt has another hash")
            self.prompts[record["invocation"]] = record["promptSha256"]
            self.counts["calls" if kind == "call_started" else "imported"] += 1
        if kind == "attempt_started":
            self.opening(record)
        elif kind in ("call_finished", "answer_imported") and "error" not in record:
            self.answer(record, digest)
        elif kind == "answer_accepted":
            self.counts["decisions"] += "invocation" in record
            self.accepted[record["taskId"]] = record
        elif kind == "answer_rejected":
            self.counts["rejected"] += 1
        elif kind == "http_request":
            self.request(record)
        elif kind == "http_response":
            self.response(record)
        elif kind == "phase_started":
            self.announced.update(record["stages"])
        elif kind == "answer_unusable" and record["meaning"] != "default":
            self.forfeited.add(record["stage"])
        elif kind == "attempt_finished":
            self.status, self.reason, self.ended_early = record["status"], record.get("reason", ""), "ended" in record

    def opening(self, record: Any) -> None:
        due = (self.trial.name, self.number, self.package.manifest_hash, self.package.digest(f"plans/{self.trial.name}.json"))
        self.hold("design", (record["trial"], record["attempt"], record["manifest"], record["plan"]) == due, "it is a log of another design or attempt")
        self.hold("chains", record.get("previous") == (self.trial.ends[-1] if self.trial.ends else None), "it does not cite the attempt before as that ends")

    def answer(self, record: Any, digest: str) -> None:
        text, invocation = sha256(record["text"]), record["invocation"]
        self.hold("chains", text == record["textSha256"], "the text has another hash")
        self.texts[record["taskId"]] = text
        name = f"answers/{self.trial.name}/attempt-{self.number:03}/{record['stage']}.try-{record['try']}.txt"
        self.trial.answer_files.add(name)
        self.hold("answers", name in self.package.sizes and self.package.digest(name) == text, f"{name} is not this answer")
        facts = (record["stage"], record["try"], self.prompts[invocation], text)
        if record["type"] == "call_finished":
            self.hold("answers", invocation not in self.trial.paid, "the invocation has answered before")
            self.trial.paid[invocation] = (*facts, {"attempt": self.number, "seq": record["seq"], "hash": digest})
        else:
            same = self.trial.paid.get(invocation) == (*facts, record["from"]) and record["from"]["attempt"] < self.number
            self.hold("imports", same, "no earlier attempt has this answer to this stage, try and prompt in the cited record")

    def request(self, record: Any) -> None:
        self.hold("counts", record["exchange"] not in self.requests, "the exchange is open already")
        call: Any = parse(record["body"]) if record["method"] == "POST" else {"method": "card"}
        self.requests[record["exchange"]] = call["method"]
        if call["method"] == "SendMessage":
            self.counts["privateMessages"] += len(call["params"]["message"]["parts"][0]["data"].get("messages", []))

    def response(self, record: Any) -> None:
        method = self.requests.pop(record["exchange"], None)
        if not self.hold("counts", method is not None, "no request awaits this response"):
            return
        self.counts.update(["httpPairs", {"card": "cardFetches", "SendMessage": "tasks", "GetTask": "getTasks"}[str(method)]])
        if method != "SendMessage":
            return
        task = parse(record["body"])["result"]["task"]
        answers = [artifact["parts"] for artifact in task.get("artifacts", []) if artifact["name"] == "answer"]
        accepted = self.accepted.pop(task["id"], None)
        if (answers or accepted) and self.hold("answers", len(answers) == 1 and accepted is not None, "an accepted answer and one Artifact must go together"):
            text, value = answers[0][0]["text"], answers[0][1]["data"]
            given = sha256(text) == self.texts.get(task["id"]) if "invocation" in accepted else parse(text) == value
            self.hold("answers", given and value == accepted["value"], "the Artifact is not the recorded answer")
            self.answered.add(accepted["stage"])


def check_files(package: Package) -> None:
    listing = package.read("publication.json")
    publication = parse(listing)
    with package.checking("signatures", "publication.jws"):
        seal = package.payload("publication.jws", "a2apark-lab-publication+jws")
        package.hold("signatures", "publication.json", seal["publication"] == sha256(listing), "publication.jws signs another list")
    ours = publication["format"] == "a2apark-lab-publication/1" and publication["manifest"] == package.manifest_hash
    package.hold("files", "publication.json", ours, "it is of another format or another run")
    listed = {**publication["originals"], **publication["derived"]}
    for name in sorted((listed.keys() | package.sizes.keys()) - {"publication.json", "publication.jws"}):
        if name not in package.sizes:
            package.hold("files", name, False, "it is listed, and missing")
        elif name not in listed:
            package.hold("files", name, False, "it is not listed; a package needs a folder of its own")
        elif name.startswith("private/"):
            package.hold("files", name, False, "it is a private file")
        else:
            package.hold("files", name, package.digest(name) == listed[name], "it was changed")


def stages_due(attempt: Attempt, plan: Any) -> set[str]:
    """Returns the stages that need an answer. Where a rule decides, the log's word is taken for it."""
    due, may_have_ended = set[str](), False
    for phase in plan["phases"]:
        for stage in phase["stages"]:
            if stage["id"] in attempt.announced or not (may_have_ended or "when" in phase or "when" in stage):
                due.add(stage["id"])
        may_end = "ends" in phase or any(stage.get("unusable", {}).get("meaning") == "end" for stage in phase["stages"])
        may_have_ended = may_have_ended or (may_end and attempt.ended_early)
        due -= {stage["id"] for stage in phase["stages"] if "unusable" in stage} & attempt.forfeited
    return due


def inherit(trial: Trial) -> None:
    """Takes what a fork shares with its parent for an attempt 0."""
    for answer in parse(trial.package.read(f"pasts/{trial.name}.json"))["answers"]:
        origin = {"attempt": 0, "seq": answer["seq"], "hash": answer["hash"]}
        trial.paid[answer["invocation"]] = (answer["stage"], answer["try"], answer["promptSha256"], sha256(answer["text"]), origin)


def check_trial(trial: Trial, audited: Any) -> Counter[str]:
    """Returns the counts of the trial's last attempt."""
    package, attempts = trial.package, list[Attempt]()
    while (attempt := Attempt(trial, len(attempts) + 1)).log in package.sizes:
        attempts.append(attempt)
    for attempt in attempts:
        with package.checking("chains", attempt.log):
            attempt.check(cited=attempt is not attempts[-1])
    found = [[attempt.status] + [attempt.counts[name] for name in COUNTS] for attempt in attempts]
    claimed = [[attempt["status"]] + [attempt["counts"][name] for name in COUNTS] for attempt in audited["attempts"]]
    package.hold("counts", "audit.json", found == claimed, f"it has other attempts or counts for {trial.name} than the logs")
    if not attempts or attempts[-1].status != "completed":
        stopped = bool(attempts) and attempts[-1].reason in ("answer", "agent", "study")
        (package.stopped if stopped else package.unplayed).append(trial.name)
        return Counter()
    last, plan = attempts[-1], parse(package.read(f"plans/{trial.name}.json"))
    stages = stages_due(last, plan)
    complete = last.answered == stages and last.counts["getTasks"] == len(stages) and last.counts["cardFetches"] == len(plan["roles"])
    package.hold("counts", last.log, complete and not last.requests, "its answers, card fetches or GetTask calls are not those of the plan")
    return last.counts


def check_series(package: Package, ends: list[dict[str, object]]) -> None:
    """Checks the two chains that start at the manifest: amendments and closings."""
    number, prev = 1, package.manifest_hash
    while (name := f"amendments/{number:03}.json") in package.sizes:
        package.hold("chains", name, parse(package.read(name))["prev"] == prev, "it does not follow the one before")
        prev = package.digest(name)
        package.checkpoint(f"amendments/{number:03}.jws", kind="amendment", seq=number, head=prev)
        number += 1
    number, prev, closing = 1, package.manifest_hash, dict[str, Any]()
    while (name := f"closings/{number:03}.jws") in package.sizes:
        closing = package.checkpoint(name, kind="closing", seq=number, head=prev)
        number, prev = number + 1, package.digest(name)
    listed, found = ({(end["trial"], end["attempt"], end["seq"], end["head"]) for end in group} for group in (closing.get("attempts", []), ends))
    package.hold("chains", "closings", bool(closing) and listed == found, "the last closing does not list exactly the attempts that are here")


def as_amended(package: Package, manifest: Any) -> tuple[list[Any], dict[str, str]]:
    """Returns the trials and the frozen files, with those that amendments add."""
    trials, files, number = list(manifest["trials"]), dict(manifest["files"]), 1
    while (name := f"amendments/{number:03}.json") in package.sizes:
        with package.checking("design", name):
            amendment = parse(package.read(name))
            trials, files = trials + amendment.get("trials", []), {**amendment.get("files", {}), **files}
        number += 1
    return trials, files


def check_package(package: Package, trusted: dict[str, bytes] | None) -> list[str]:
    """Returns what there is to say about the run."""
    manifest = parse(package.read("manifest.json"))
    if manifest["format"] not in ("a2apark-lab/1", "a2apark-lab/2"):
        raise ValueError("its format is neither a2apark-lab/1 nor a2apark-lab/2")
    package.manifest_hash, key = package.digest("manifest.json"), manifest["keyId"]
    with package.checking("signatures", "jwks.json"):
        package.keys = {key: keys_in(package.read("jwks.json"))[key]}
    if trusted is not None:
        package.hold("signatures", "manifest.json", key in trusted, "the run's key is not among those given")
    with package.checking("files", "publication.json"):
        check_files(package)
    package.checkpoint("manifest.jws", kind="manifest", head=package.manifest_hash)
    trials, frozen = as_amended(package, manifest)
    for name, digest in frozen.items():
        package.hold("design", name, name in package.sizes and package.digest(name) == digest, "it is not the file that was frozen")

    audit = parse(package.read("audit.json"))
    package.hold("counts", "audit.json", not audit["mismatches"], "the publisher's own audit found mismatches; read them there")
    audited = {trial["id"]: trial for trial in audit["trials"]}
    totals, ends, answer_files = Counter[str](), list[dict[str, object]](), set[str]()
    waiting = ""
    for planned in trials:
        trial = Trial(package, planned["id"])
        with package.checking("counts", "trials/" + trial.name):
            if "fork" in manifest:
                inherit(trial)
            totals += check_trial(trial, audited[trial.name])
        package.hold("counts", "trials/" + waiting, not (waiting and trial.ends), f"it has no attempt, though the later {trial.name} has one")
        waiting = "" if trial.ends else trial.name
        ends += [{"trial": trial.name, **end} for end in trial.ends]
        answer_files |= trial.answer_files
    for name in sorted(package.sizes):
        if name.startswith("answers/"):
            package.hold("answers", name, name in answer_files, "no log holds this answer")
    with package.checking("chains", "amendments and closings"):
        check_series(package, ends)
    return [
        f"Manifest {package.manifest_hash}",
        f"Key      {key}",
        f"Trials {len(trials)}, attempts {len(ends)}. In completed attempts: " + ", ".join(f"{name} {totals[name]}" for name in COUNTS),
    ]


def say(line: str) -> None:
    """Prints a stranger's text so that it cannot steer a terminal."""
    print("".join(c if " " <= c <= "~" else "?" for c in line[:600]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir", nargs="?", type=Path, default=Path(__file__).resolve().parent, help="the package (default: where this file is)")
    parser.add_argument("--key", type=Path, metavar="JWKS_FILE", help="the experimenter's public key, from elsewhere than the package")
    arguments = parser.parse_args()
    try:
        trusted = keys_in(arguments.key.read_bytes()) if arguments.key else None
    except MALFORMED as error:
        parser.error(f"{arguments.key} is no JWKS file: {error}")
    if not arguments.dir.is_dir():
        parser.error(f"{arguments.dir} is no folder; unpack the zip first")

    package, lines, finished = Package(arguments.dir), list[str](), False
    try:
        with package.checking("files", "the package"):
            package.list_files()
            lines, finished = check_package(package, trusted), True
    except Refused as reason:
        package.mismatches.append(str(reason))
    for check in CHECKS:
        status = "FAILED" if package.failed[check] else "not finished" if not finished else "passed" if package.made[check] else "not applicable"
        lines.append(f"  {check:<11} {status:<15} {package.made[check]} comparisons")
    if package.litter:
        lines.append("Left by a file browser, no evidence and not read: " + ", ".join(sorted(package.litter)))
    for what, names in (("Stopped", package.stopped), ("Not played to an end", package.unplayed)):
        if names:
            lines.append(f"{what}, {len(names)}: " + ", ".join(sorted(names)))
    lines.append("No check can tell whether this is the only result of its manifest: the key's holder can play a trial again.")
    if trusted is None:
        lines.append("Not checkable without --key: who signed. The package's own key proves only self-consistency.")
    lines.append("Not checkable from a package: the providers' raw output, sessions and tool use.")
    lines.append("Left to 'a2apark lab audit': prompts, routing, rules, measures and time stamps.")
    for line in lines + ["MISMATCH " + mismatch for mismatch in package.mismatches]:
        say(line)
    if package.mismatches:
        say("FAILED")
        return 1
    say("The run is sound but incomplete." if package.stopped or package.unplayed else "PASSED")
    return 3 if package.unplayed else 0


if __name__ == "__main__":
    sys.exit(main())
