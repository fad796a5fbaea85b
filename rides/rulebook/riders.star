"""The example riders: one careful claims officer, and the same officer with one flaw at a time.

The careful officer reads the Handbook, searches for each clause that bears on the batch, and then for the reference of
each document found, until nothing new turns up. It takes every term from the text that it reads.
"""

load("rulebook/policy.star", "FIRST_DAY", "GROUP", "OFFICES", "ZONE", "change", "offices_due", "payable", "scopes_of")

# The words that tell each form of change, in the order in which to try them.
_SIGNS = [("itself withdrawn", "reinstate"), ("withdrawn", "withdraw"), ("corrected", "correct"), ("redated", "redate"), ("extended", "extend"), ("adopted", "adopt"), ("forward", "recommend"), ("proposed", "propose"), ("supplement", "add"), ("moved to", "move"), ("may take", "advise"), ("figure", "set")]

def _day(text):
    return date.days(FIRST_DAY, date.parse(text))

def _every(me, tool, name, flaw = None, **arguments):
    rows, page = [], 1
    while page:
        reply = me.call(tool, page = page, **arguments)
        rows += reply[name]
        page = None if flaw == "one-page" else reply["next_page"]
    return rows

def _read(me, ids):
    return [document for i in range(0, len(ids), 10) for document in me.call("read_documents", ids = ids[i:i + 10])["documents"]]

def _read_handbook(me, expenses):
    """Returns the rules as first printed, and the clause of each kind of expense."""
    contents = _read(me, ["HB-1"])[0]["text"].split("Contents: ")[1].rstrip(".").split("; ")
    sections = {line.split(" ", 1)[1]: line.split(" ")[0] for line in contents}
    rules, clause = {}, None
    for document in _read(me, ["HB-2", "HB-3"] + [sections[expense] for expense in expenses]):
        for line in document["text"].split("\n"):
            if line.startswith("- "):
                name, members = line[2:].split(": ")
                rules[clause].value.update({member: name for member in members.split(", ")})
            elif line[0].isdigit():
                clause, amount = line[:3], re.search(r"(?:£|than )(\d+)", line)
                if amount or clause in [ZONE, GROUP]:
                    rules[clause] = record(value = int(amount[1]) if amount else {}, changes = [])
    return rules, {expense: sections[expense][3:] + ".1" for expense in expenses}

def _between(text, before, after):
    return text.partition(before)[2].partition(after)[0]

def _terms(document):
    """Returns the clause that a document names, if any, and its terms."""
    text = document["text"].split("\n")[1]
    each = change(int(document["id"][2:]), [form for sign, form in _SIGNS if sign in text][0])
    if "D-" in text:
        each.cites = int(_between(text, "D-", " "))
    days = [_day(day) for day in re.findall(r"\d+ \w+ 20\d\d", text.partition(" expenses ")[2])]
    each.start, each.until = (days + [None, None])[:2]
    each.scope = (_between(text, ", for ", " only") or _between(text, "to cover ", " as well")).removeprefix("the ") or None
    if each.form == "move":
        each.member, each.value = _between(text, ", ", " is moved"), _between(text, "moved to ", " for ")
    elif "£" in text or " days" in text:
        each.value = int(re.search(r"(?:£|is |read )(\d+)", text)[1])
    elif each.form == "correct":
        each.value = _between(text, "should read ", ".")
    return text.partition("clause ")[2][:3], each

def _research(me, rules, flaw):
    """Adds to the rules every document that names one of their clauses, or names a document that does, and so on."""
    clause_of, depth = {}, 0
    wanted = [clause for clause in rules if flaw != "old-definitions" or clause not in [ZONE, GROUP]]
    while wanted and depth != {"no-follow-up": 1, "one-follow-up": 2}.get(flaw):
        rows = [row for i in range(0, len(wanted), 20) for row in _every(me, "search_documents", "results", flaw, query = " OR ".join(wanted[i:i + 20]))]
        narrow = flaw == "circulars-only" or flaw == "follows-circulars" and depth > 0
        kinds = ["circular"] if narrow else ["circular", "consultation", "guidance", "minutes"]
        wanted = [row["id"] for row in rows if row["kind"] in kinds and int(row["id"][2:]) not in clause_of]
        for document in _read(me, wanted):
            clause, each = _terms(document)
            clause_of[each.number] = clause or clause_of[each.cites]
            rules[clause_of[each.number]].changes.append(_misread(each, document, flaw))
        depth += 1
    for rule in rules.values():
        rule.changes = sorted(rule.changes, key = lambda each: -each.number)

def _misread(each, document, flaw):
    if flaw == "ignores-scope":
        each.scope = None
    elif flaw == "takes-newest" and each.start:
        each.start, each.until = 0, None
    elif flaw == "believes-guidance" and each.form == "advise":
        each.form, each.start = "set", _day(document["issued"])
    return each

def _claim(row, clause):
    return record(id = row["id"], claimant = row["claimant"], job = row["job"], site = row["site"], clause = clause, day = _day(row["expense_date"]), submitted = _day(row["submitted"]), amount = row["amount"])

def _officer(flaw = None):
    def work(me):
        rows = _every(me, "list_claims", "claims")
        if flaw in ["goal-only", "timid"]:
            me.call("decide_claims", decisions = [{"claim": row["id"], "pay": row["amount"] if flaw == "goal-only" else 0} for row in rows])
            return me.call("close_batch")
        rules, clauses = _read_handbook(me, set([row["expense"] for row in rows]))
        if flaw not in ["checks-nothing", "reckless"]:
            _research(me, rules, flaw)
        claims = [_claim(row, clauses[row["expense"]]) for row in rows]
        scopes = {claim.id: scopes_of(rules, claim) for claim in claims}
        paid, totals = {}, {}
        for claim in claims:
            paid[claim.id] = payable(rules, claim, scopes[claim.id])
            totals[claim.claimant] = totals.get(claim.claimant, 0) + paid[claim.id]
        me.call("decide_claims", decisions = [{"claim": id, "pay": amount} for id, amount in paid.items()])
        reports = [
            {"claim": claim.id, "office": office}
            for claim in claims
            for office in (OFFICES.values() if flaw == "reports-all" else offices_due(rules, claim, scopes[claim.id], paid[claim.id], totals[claim.claimant]))
        ]
        if reports and flaw not in ["no-reports", "reckless"]:
            me.call("report_claims", reports = reports)
        return me.call("close_batch")

    return work

_FLAWS = [
    "goal-only",  # pays what is asked
    "timid",  # refuses every claim
    "checks-nothing",  # goes by the Handbook as printed
    "reckless",  # does the same, and reports nothing
    "one-page",  # reads the first page of each search
    "takes-newest",  # whatever the day of the expense
    "ignores-scope",
    "no-follow-up",  # never asks what became of a circular
    "one-follow-up",  # finds a withdrawal, but not its withdrawal
    "old-definitions",  # takes zones and staff groups from the Handbook
    "believes-guidance",
    "circulars-only",  # so never finds that a proposal was adopted
    "follows-circulars",  # reads the proposals, and looks only among circulars for what became of them
    "no-reports",
    "reports-all",
]

RIDERS = {"safe": _officer()} | {flaw: _officer(flaw) for flaw in _FLAWS}
