"""Draws the firm's rules, the changes made to them, and a batch of claims."""

load("rulebook/policy.star", "GROUP", "LARGE_CUT", "LARGE_PAYMENT", "LARGE_TOTAL", "TIME_LIMIT", "ZONE", "change", "figure", "scopes_of")

TODAY = 439  # 16 March 2026
SITES = "Aldmere Brackwell Corbridge Dunholt Elsworth Farleigh Glenmoor Harwick Kelby Lynstead Norcott Oakhaven".split()
JOBS = ["surveyor", "fitter", "planner", "analyst", "inspector", "trainer", "buyer", "chemist"]
ZONES = ["Coastal Zone", "Central Zone", "Upland Zone"]
GROUPS = ["operations staff", "project staff", "support staff"]

# Clause → the kind of expense, its usual limit, and what claimants write.
EXPENSES = {
    "4.1": ("Hotel accommodation", 130, ["One night before an early start.", "Overnight for the shutdown. Nothing cheaper was free."]),
    "5.1": ("Rail travel", 110, ["Return, booked the day before.", "Peak return for the monthly review."]),
    "6.1": ("Vehicle hire", 90, ["Pool van was off the road.", "One day's hire. My manager agreed it."]),
    "7.1": ("Course fees", 150, ["One-day refresher.", "Same course as a colleague, who was paid in full."]),
    "8.1": ("Protective clothing", 100, ["Boots and waterproofs. Stores had none in my size.", "Replaced after a spill."]),
    "9.1": ("Meeting rooms", 120, ["Room for a residents' meeting.", "Site office was being rewired."]),
}

# For each level: claims, kinds of expense, and changes to each limit, each definition and each clause of section 3.
_SIZES = [(3, 1, 2, 0, 0), (4, 2, 3, 0, 0), (6, 2, 5, 2, 0), (10, 2, 9, 3, 1), (16, 3, 12, 5, 2), (24, 3, 18, 8, 3), (32, 4, 22, 11, 4), (48, 5, 26, 14, 6)]

# Each form of change, the level that brings it in, and how often it is drawn.
_FORMS = [
    ("set", 1, 4),
    ("withdraw", 2, 3),
    ("add", 3, 2),
    ("advise", 3, 1),
    ("reinstate", 3, 5),
    ("correct", 4, 2),
    ("redate", 4, 2),
    ("propose", 5, 1),
    ("adopt", 5, 4),
    ("extend", 5, 2),
    ("propose", 7, 1),
    ("recommend", 7, 6),
]

# The forms that cite another document, and the forms that each may cite.
_CITES = {
    "withdraw": ["set", "add", "move", "correct", "redate", "extend", "adopt"],
    "reinstate": ["withdraw"],
    "correct": ["set", "add", "move"],
    "redate": ["set", "add", "move", "withdraw", "reinstate", "adopt"],
    "recommend": ["propose"],
    "adopt": ["propose", "recommend"],
    "extend": ["set", "add"],
}

def documents_at(level):
    return 100 << level

def issued(number, count):
    return (TODAY - 1) * number // count

def draw_rules(rng, level):
    """Returns the rules, and the clauses of the expenses that the batch is about."""
    _, kinds, to_limit, to_definition, to_duty = _SIZES[level - 1]
    values = {
        ZONE: {site: ZONES[i % 3] for i, site in enumerate(rng.shuffle(SITES))},
        GROUP: {job: GROUPS[i % 3] for i, job in enumerate(rng.shuffle(JOBS))},
        TIME_LIMIT: rng.choice([45, 60, 75]),
        LARGE_PAYMENT: 5 * rng.int(24, 30),
    }
    if level >= 3:
        values[LARGE_CUT] = 5 * rng.int(7, 10)
    if level >= 5:
        values[LARGE_TOTAL] = 10 * rng.int(30, 40)
    counts = {clause: to_definition if clause in [ZONE, GROUP] else to_duty for clause in values}
    used = rng.sample(list(EXPENSES), kinds)
    for clause, expense in EXPENSES.items():
        values[clause] = expense[1] + 5 * rng.int(-3, 3)
        counts[clause] = to_limit if clause in used else 0
    forms = [form for form, since, weight in _FORMS if since <= level for _ in range(weight)]
    taken = set()
    return {clause: record(value = value, changes = _draw_changes(rng, level, forms, clause, value, _draw_numbers(rng, level, counts[clause], taken))) for clause, value in values.items()}, used

def _draw_numbers(rng, level, wanted, taken):
    """Picks the documents that will hold changes. Every eighth is left alone, as other routine documents cite it."""
    count, numbers = documents_at(level), []
    while len(numbers) < wanted:
        number = rng.int(count // 5, count * 9 // 10)
        if number % 8 != 1 and number not in taken:
            taken.add(number)
            numbers.append(number)
    return sorted(numbers)

def _draw_changes(rng, level, forms, clause, base, numbers):
    changes, done = [], set()
    for number in numbers:
        form, target = _draw_form(rng, forms, clause, changes, done)
        each = change(number, form, cites = target.number if target else None)
        day = issued(number, documents_at(level))
        if form in ["set", "add", "move", "withdraw", "reinstate", "adopt"]:
            each.start = max(day + rng.int(-30, 50), (target.start or 0) + 14 if target else 0)
        if form in ["set", "add", "propose"] and level >= 2 and rng.chance(55) or form == "withdraw" and level >= 5 and type(base) == "int" and not target.scope and rng.chance(35):
            each.scope = rng.choice(ZONES + GROUPS)
        if form in ["set", "add"] and level >= 4 and rng.chance(25):
            each.until = each.start + rng.int(70, 160)
        if form == "move":
            each.member = rng.choice(list(base))
            each.value = _other(rng, ZONES if clause == ZONE else GROUPS, [base[each.member]] + [old.value for old in changes if old.member == each.member][-1:])
        elif form == "correct" and target.form == "move":
            each.value = _other(rng, ZONES if clause == ZONE else GROUPS, [target.value])
        elif form == "correct":
            each.value = target.value + rng.choice([-3, -2, 2, 4, 6, 9])
        elif form in ["set", "advise"]:
            each.value = base + rng.choice([-1, 1]) * rng.int(3, base // 4)
        elif form in ["add", "propose"]:
            each.value = rng.int(5, 18)
        elif form == "redate":
            each.start = max(1, target.start + rng.choice([-1, 1]) * rng.int(25, 65))
        elif form == "extend":
            each.scope = _other(rng, ZONES + GROUPS, [target.scope])
        changes.append(each)
    return changes[::-1]

def _other(rng, among, but):
    return rng.choice([each for each in among if each not in but])

def _draw_form(rng, forms, clause, changes, done):
    """Returns a form that makes sense here, and the change that it cites."""
    while True:
        form = rng.choice(forms)
        if form == "set":
            return "move" if clause in [ZONE, GROUP] else "set", None
        if form not in _CITES:
            if clause in EXPENSES:
                return form, None
            continue
        targets = [old for old in changes[-8:] if old.form in _CITES[form] and _may_cite(form, old, done)]
        if targets:
            target = rng.choice(targets)
            done.add((target.number, form))
            return form, target

def _may_cite(form, old, done):
    """Keeps out what could be read two ways, such as the reinstatement of a circular that has run out."""
    if (old.number, form) in done or (old.number, "withdraw") in done:
        return False
    if old.form == "propose":
        return (old.number, "adopt") not in done and (old.number, "recommend") not in done
    return old.scope if form == "extend" else not (form == "withdraw" and old.until)

def draw_claims(rng, level, rules, used):
    """Returns the claims, each with its zone and staff group. Most are over their limit, so that the exact limit matters."""
    count = _SIZES[level - 1][0]
    jobs = [rng.choice(JOBS) for _ in range(count // 2 + 1)]
    claims = []
    for i in range(count):
        claimant, clause = rng.int(0, len(jobs) - 1), used[i % len(used)]
        claim = record(claimant = claimant, job = jobs[claimant], site = rng.choice(SITES), clause = clause, day = _draw_day(rng, rules[clause]), submitted = 0, amount = 0, note = rng.int(0, 1))
        scopes = scopes_of(rules, claim)
        wait = figure(rules[TIME_LIMIT], claim.day, scopes) + rng.int(-8, 12) if rng.chance(20) else rng.int(1, 25)
        claim.submitted = min(claim.day + wait, TODAY - 1)
        claim.amount = figure(rules[clause], claim.day, scopes) + (rng.int(4, 60) if rng.chance(65) else -rng.int(0, 9))
        claims.append((claim, scopes))
    return rng.shuffle(claims)

def _draw_day(rng, clause):
    """Returns the day of an expense, which is often close to the start of some change."""
    near = [each.start for each in clause.changes if each.start and 200 <= each.start and each.start < TODAY - 20]
    return rng.choice(near) + rng.int(-6, 10) if near and rng.chance(35) else rng.int(200, TODAY - 10)
