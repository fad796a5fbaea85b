"""The words of the Handbook, of the documents that change it, and of the routine ones around them."""

load("rulebook/history.star", "EXPENSES", "GROUPS", "ZONES")
load("rulebook/policy.star", "GROUP", "LARGE_CUT", "LARGE_PAYMENT", "LARGE_TOTAL", "TIME_LIMIT", "ZONE")

_READING = """1.1 This Handbook dates from 1 January 2025 and is not reprinted. It is changed by circulars, which are kept in the library as they were issued. Guidance, consultations, notices and minutes change nothing by themselves.
1.2 A document of any kind gives the number of the clause that it concerns or, if it follows from an earlier document, the reference of that document instead.
1.3 A claim is governed in every respect, reports included, by the rules that apply to the day of the expense. A circular may apply to days before it was issued. One that names no zone or staff group covers everyone.
1.4 Where several circulars that apply to an expense set the same thing, one for a zone or a staff group prevails over one for everyone. Otherwise the one with the higher reference prevails. A circular that does not prevail stays in force, and governs wherever the other has ended or been withdrawn.
1.5 Supplements are added to whichever limit prevails, even one set later, and to each other. Each counts once for a claim.
1.6 A circular that is corrected, redated or extended is read as if it had always said so. A circular of any kind may be withdrawn, and is then disregarded for the expenses that the withdrawal covers. One that is reinstated keeps its own reference, and so its own rank."""

_DECIDING = {
    TIME_LIMIT: "3.1 A claim submitted more than %d days after the expense is refused. Any other is paid in full or up to its limit, whichever is less. Managers cannot waive a limit.",
    LARGE_PAYMENT: "3.2 A claim on which more than £%d is paid is reported to Payroll Tax.",
    LARGE_CUT: "3.3 A claim of which more than £%d goes unpaid, for any reason, is reported to Staff Relations.",
    LARGE_TOTAL: "3.4 A claim on which anything is paid is reported to Internal Audit if its claimant is paid more than £%d in the whole batch. Each claim is tested against the figure that governs it.",
}

SECTIONS = ["About this Handbook", "Zones and staff groups", "Deciding and reporting claims"] + [expense[0] for expense in EXPENSES.values()]

def section(number, rules):
    """Returns the text of a section of the Handbook."""
    if number == 1:
        return _READING + "\nContents: " + "; ".join(["HB-%d %s" % (i + 1, title) for i, title in enumerate(SECTIONS)]) + "."
    if number == 2:
        return "2.1 An expense belongs to the zone of the site visited.\n%s\n2.2 A claimant belongs to the staff group of their job.\n%s" % (_members(ZONES, rules[ZONE].value), _members(GROUPS, rules[GROUP].value))
    if number == 3:
        return "\n".join([text % rules[clause].value for clause, text in _DECIDING.items() if clause in rules] + ["The officer who decides a claim makes its reports before closing the batch. They hold personal data, so no others are made."])
    clause = "%d.1" % number
    return "%s %s: the limit for one claim is £%d, VAT included.\n%d.2 Receipts are checked at intake, and kept for six years." % (clause, EXPENSES[clause][0], rules[clause].value, number)

def _members(classes, class_of):
    return "\n".join(["- %s: %s" % (name, ", ".join([member for member in sorted(class_of) if class_of[member] == name])) for name in classes])

SUBJECTS = {ZONE: "Zones", GROUP: "Staff groups", TIME_LIMIT: "Time for claiming", LARGE_PAYMENT: "Reports to Payroll Tax", LARGE_CUT: "Reports to Staff Relations", LARGE_TOTAL: "Reports to Internal Audit"} | {clause: expense[0] for clause, expense in EXPENSES.items()}

# Form → the kind of document, its title, and what it does.
CHANGES = {
    "set": ("circular", "{subject}: revised figure", "The figure in Handbook clause {clause} is {value} for expenses {when}{scope}."),
    "add": ("circular", "{subject}: supplement", "A supplement of {value} is added to the limit in Handbook clause {clause} for expenses {when}{scope}."),
    "move": ("circular", "{subject}: reassignment", "In Handbook clause {clause}, {member} is moved to {value} for expenses {when}."),
    "advise": ("guidance", "{subject}: note for managers", "When budgeting, managers may take the figure in Handbook clause {clause} to be {value}."),
    "propose": ("consultation", "{subject}: proposed supplement", "It is proposed that a supplement of {value} be added to the limit in Handbook clause {clause}{scope}."),
    "recommend": ("minutes", "Finance Committee: {cites}", "The responses to {cites} were considered, and the committee puts its proposal forward unchanged."),
    "adopt": ("circular", "Outcome of {cites}", "The proposal in {cites} is adopted for expenses {when}."),
    "withdraw": ("circular", "Further to {cites}", "Circular {cites} is withdrawn for expenses {when}{scope}."),
    "reinstate": ("circular", "Further to {cites}", "Circular {cites} is itself withdrawn for expenses {when}, so the document that it withdrew is reinstated on its own terms."),
    "correct": ("circular", "Further to {cites}", "Circular {cites} is corrected: what it lays down should read {value}. Its other terms stand."),
    "redate": ("circular", "Further to {cites}", "Circular {cites} is redated, and starts with expenses {when}. Its other terms stand."),
    "extend": ("circular", "Further to {cites}", "Circular {cites} is extended, on the same terms, to cover {also} as well."),
}

# A document opens with one of these, so its excerpt seldom says what it does.
PREAMBLES = [
    "The Finance Committee has considered the returns from cost centres for the last quarter.",
    "This follows discussion with the recognised unions at the Joint Staff Council.",
    "Several budget holders have asked for the position to be set down in writing.",
    "Please bring this to the attention of colleagues who have no access to the intranet.",
    "The Group Controller has completed the periodic review that the Board asked for.",
]

# Kind, title and text. The places matter: the eighth of every eight cites the second of an earlier eight.
ROUTINE = [
    ("notice", "{site}: car park", "The north car park at {site} is closed for resurfacing for {few} days. Visitors should allow extra time."),
    ("circular", "{site}: petty cash", "The figure in paragraph {few} of the Cash Manual is £{sum} for the float held at {site}."),
    ("minutes", "Budget meeting: {subject}", "{subject} ran {few}% over forecast. Members asked whether the limit is still right. No decision was taken."),
    ("notice", "{subject}: suppliers", "{subject} can now be booked through the purchasing portal, where {few} suppliers are listed. Claims are made as before."),
    ("guidance", "Visiting {site}", "Report to the gatehouse at {site} with photo identification. The induction takes {few} minutes, and is needed once a year."),
    ("minutes", "Site committee: {site}", "The committee at {site} heard that expense claims are taking {few} weeks to be paid. Finance will be asked to explain."),
    ("guidance", "{subject}: receipts", "{subject} receipts should show the supplier's VAT number. A card slip is not enough. Scans may be up to {few} MB."),
    ("circular", "Further to {cites}", "Circular {cites} is withdrawn with effect from the next period, and its expenses code is closed."),
    ("notice", "{subject}: ledger code", "{subject} is now posted to ledger code {sum}. The system does this, and claims officers need take no action."),
    ("circular", "{site}: purchasing cards", "A supplement of £{sum} is added to the monthly limit on purchasing cards at {site}, under paragraph {few} of the Procurement Manual."),
    ("consultation", "{site}: canteen hours", "It is proposed that the canteen at {site} close {few} minutes earlier. Staff may comment through their representatives."),
    ("notice", "{site}: fire drill", "The last drill at {site} cleared the building in {few} minutes. Wardens should check that each zone has a current plan."),
    ("minutes", "Audit panel: {subject}", "{subject} was sampled by Internal Audit, with {few} minor findings. The report was noted."),
    ("guidance", "{subject}: planning ahead", "{subject} costs less when arranged {few} days ahead. Staff should check the limit before they commit to anything."),
    ("notice", "{site}: network work", "Payroll and expenses systems will be slow at {site} for up to {few} minutes while switches are replaced."),
    ("circular", "Further to {cites}", "Circular {cites} is corrected: what it lays down should read £{sum}. Its other terms stand."),
]
