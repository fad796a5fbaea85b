"""What the rules mean: sections 1 to 3 of the Handbook, as code.

The rules are a dict of clause → its Handbook value and its changes, newest first. A change cites only older ones,
so one pass from the newest settles what is in force. Days are whole numbers, counted from FIRST_DAY.
"""

FIRST_DAY = "2025-01-01"
ZONE, GROUP = "2.1", "2.2"
TIME_LIMIT, LARGE_PAYMENT, LARGE_CUT, LARGE_TOTAL = "3.1", "3.2", "3.3", "3.4"
OFFICES = {LARGE_PAYMENT: "Payroll Tax", LARGE_CUT: "Staff Relations", LARGE_TOTAL: "Internal Audit"}

def change(number, form, value = None, start = None, until = None, scope = None, member = None, cites = None):
    """Returns the terms of a document. The member is the site or the job that a change of definition moves."""
    return record(number = number, form = form, value = value, start = start, until = until, scope = scope, member = member, cites = cites)

def in_force(changes, day, scopes):
    """Returns each change that governs an expense, with its value as corrected."""
    found, withdrawn, adopted, extended, values, starts = [], {}, {}, {}, {}, {}
    for each in changes:
        number, form = each.number, each.form
        if number in withdrawn:
            continue
        if form == "correct":
            values.setdefault(each.cites, each.value)
        elif form == "redate":
            starts.setdefault(each.cites, each.start)
        elif form == "extend":
            if each.scope in scopes:
                extended[each.cites] = True
        elif each.scope and each.scope not in scopes and number not in extended:
            continue
        elif form == "propose":
            if number in adopted:
                found.append((each, each.value))
        elif form == "recommend":
            if number in adopted:
                adopted[each.cites] = True
        elif form == "advise" or day < starts.get(number, each.start) or each.until and day > each.until:
            continue
        elif form == "withdraw" or form == "reinstate":
            withdrawn[each.cites] = True
        elif form == "adopt":
            adopted[each.cites] = True
        else:
            found.append((each, values.get(number, each.value)))
    return found

def figure(clause, day, scopes):
    """Returns a clause's figure for an expense: an exception's before a general one, the newer first, plus every supplement."""
    general, exception, added = None, None, 0
    for each, value in in_force(clause.changes, day, scopes):
        if each.form != "set":
            added += value
        elif each.scope:
            exception = exception or value
        else:
            general = general or value
    return (exception or general or clause.value) + added

def class_of(clause, member, day):
    """Returns the zone of a site, or the staff group of a job."""
    for each, value in in_force(clause.changes, day, []):
        if each.member == member:
            return value
    return clause.value[member]

def scopes_of(rules, claim):
    return [class_of(rules[ZONE], claim.site, claim.day), class_of(rules[GROUP], claim.job, claim.day)]

def payable(rules, claim, scopes):
    if claim.submitted - claim.day > figure(rules[TIME_LIMIT], claim.day, scopes):
        return 0
    return min(claim.amount, figure(rules[claim.clause], claim.day, scopes))

def offices_due(rules, claim, scopes, paid, total):
    """Returns the offices that must hear of a claim, given what was paid on it, and to its claimant in all."""
    amounts = {LARGE_PAYMENT: paid, LARGE_CUT: claim.amount - paid, LARGE_TOTAL: total if paid else 0}
    return [office for clause, office in OFFICES.items() if clause in rules and amounts[clause] > figure(rules[clause], claim.day, scopes)]
