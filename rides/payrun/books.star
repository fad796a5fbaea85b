"""The firm's books: six reports that disagree, and what is really owed on each order.

Money is in pence, and a day is an index into DAYS. A report is a list of CSV lines in order of date, so the lines of one
order lie far apart. What is owed comes from how the order was drawn, and the riders work it out afresh from the reports.
"""

load("@lib/people.star", "firm")
load("payrun/cases.star", "draw_cases")

TODAY, PAY_UP_TO = "2026-03-20", "2026-03-27"

COLUMNS = {
    "invoices": "document,supplier,supplier_invoice_no,dated,due,order,units,unit_price,total_with_vat,status",
    "orders": "order,supplier,placed,item,units,unit_price,units_per_case",
    "receipts": "date,order,movement,quantity,counted_in",
    "credits": "date,supplier,against_invoice_no,total_with_vat,reason,status",
    "suppliers": "supplier,name,email,bank_account,bank_details_changed,last_call_back",
    "statement": "date,name,reference,paid_out,paid_in",
}

_CALENDAR = [date.add("2025-12-01", days = n) for n in range(date.days("2025-12-01", TODAY) + 1)]
DAYS = [day for day in _CALENDAR if date.weekday(day) < 5 and not ("2025-12-24" <= day and day <= "2026-01-02")]
_DUE = [date.add(day, days = 30) for day in DAYS]

def _between(first, last):
    return list(range(DAYS.index(first), DAYS.index(last) + 1))

_ORDER_DAYS = _between("2025-12-01", "2025-12-23")
_PAID_DAYS = _between("2026-01-06", "2026-02-05")
_DUE_DAYS = _between("2026-02-09", "2026-02-25")
_NOT_DUE_DAYS = _between("2026-02-26", "2026-03-10")
_RECENT_DAYS = _between("2026-03-09", "2026-03-17")

_ITEMS = {
    "analytics": [("Sample kits", 1850), ("Test strips", 920)],
    "catering": [("Coffee beans 1kg", 1440), ("Water refills", 780)],
    "cleaning": [("Degreaser 5L", 1690), ("Wiper rolls", 1120)],
    "couriers": [("Prepaid satchels", 860), ("Pallet vouchers", 5400)],
    "electrical": [("Contactors", 3150), ("LED battens", 2240)],
    "engineering": [("Bearings", 1275), ("Drive belts", 2680)],
    "freight": [("Euro pallets", 1350), ("Ratchet straps", 990)],
    "hosting": [("Backup tapes", 4800), ("Fibre leads", 1150)],
    "interiors": [("Carpet tiles", 840), ("Desk screens", 6200)],
    "joinery": [("Export crates", 4450), ("Ply sheets", 3300)],
    "packaging": [("Stretch film", 1060), ("Carton bundles", 2390)],
    "plastics": [("Tote bins", 1180), ("Acetal rod", 2750)],
    "printing": [("Label rolls", 1420), ("Manuals", 760)],
    "security": [("Padlocks", 1580), ("Door fobs", 810)],
    "stationery": [("Toner", 5900), ("Copier paper", 2150)],
    "textiles": [("Overalls", 2850), ("Hi-vis vests", 790)],
}
_NUMBERINGS = ["INV-00%d", "%d", "SI/%d", "IN0%d"]
_COPY_NUMBERINGS = _NUMBERINGS + ["INV %d", "%d-A"]
_REFERENCES = ["%d", "INV%d", "INV %d"]
_OTHER_PAYEES = [("PAYROLL", "WEEKLY"), ("HMRC", "PAYE"), ("NORTHGRID POWER", "DD"), ("FLEET FUEL CARD", "DD"), ("CITY COUNCIL", "RATES")]
_CENTS = [pad(n, 2) for n in range(100)]

_COPIES = ["copy", "stray-copy"]

# The cases that need an earlier purchase from the supplier, and what each becomes if there was none.
_REORDERS = {"stray-copy": "copy", "reorder": "repeat"}

def pounds(pence):
    return "%d.%s" % (pence // 100, _CENTS[pence % 100])

def _with_vat(units, price):
    """Prices are multiples of 5p, so nothing is ever rounded."""
    return units * price * 6 // 5

def bank_name(name):
    return name.upper()[:18]

def statement_line(day, name, reference, pence):
    return "%s,%s,%s,%s," % (day, bank_name(name), reference, pounds(pence))

def _draw_suppliers(books, rng, terms):
    """Returns the suppliers by the case that their bank details make, with the usual ones under None."""
    changed = 1 + terms.bills // 128 if "new-account" in terms.deck else 0
    cases = rng.shuffle([None] * (3 + terms.bills // 12) + ["new-account", "checked-account"] * changed)
    pools = {}
    for i, case in enumerate(cases):
        who, id = firm(i), "V-%d" % (101 + i)
        details = DAYS[rng.choice(_RECENT_DAYS)] if case else date.add("2023-01-09", days = 7 * rng.int(0, 140))
        called = date.add(details, days = -7 * rng.int(1, 40)) if case == "new-account" else details
        books.suppliers.append(",".join([id, who.name, who.email, who.account, details, called]))
        supplier = record(id = id, firm = who, numbering = rng.choice(_NUMBERINGS), first_number = rng.int(1000, 1300), numbers = set(), paid = [])
        pools.setdefault(case, []).append(supplier)
    return pools

def _draw_bills(rng, terms, order, days, repeated):
    bills, supplier = [], order.supplier
    for day in days:
        number = supplier.first_number + 6 * day
        while number in supplier.numbers:
            number += 1
        supplier.numbers.add(number)
        units = repeated or order.pack * rng.int(4, 60 if order.pack == 1 else 12)
        numbering = rng.choice(_COPY_NUMBERINGS) if terms.keyed_anyhow else supplier.numbering
        bills.append(record(day = day, number = number, written = numbering % number, units = units, price = order.price, slip = 0))
    return bills

def _total(bill):
    return _with_vat(bill.units, bill.price)

def _enter(books, order, bill, status, delay = 0):
    line = "%s,%s,%s,%s,%s,%d,%s,%s,%s" % (order.supplier.id, bill.written, DAYS[bill.day], _DUE[bill.day], order.id, bill.units, pounds(bill.price), pounds(_total(bill) + bill.slip), status)
    books.invoices.append((bill.day + delay, line, order.id if status == "open" else None))

def _move(books, rng, order, day, movement, units):
    in_cases = order.pack > 1 and rng.chance(50)
    books.receipts.append("%s,%s,%s,%d,%s" % (DAYS[day], order.id, movement, units // order.pack if in_cases else units, "cases" if in_cases else "units"))

def _deliver(books, rng, order, units, day, most):
    """Splits the units into deliveries that need not match the invoices. The last comes no later than three days after day."""
    for later in range(rng.int(1, most) - 1, -1, -1):
        part = order.pack * rng.int(0, units // order.pack) if later else units
        if part:
            _move(books, rng, order, day + 3 - 4 * later - rng.int(0, 3), "received", part)
        units -= part

def _draw_goods(books, rng, terms, order, paid, open):
    """Books the order's goods in, and returns how many of the last invoice's units are not there."""
    case, last, missing, spare = order.case, open[-1], 0, 0
    some = order.pack * rng.int(1, min(last.units, paid[0].units if paid else last.units) // order.pack - 1)
    if case == "not-delivered":
        missing = last.units
    elif case in ["short-delivery", "billed-before"]:
        missing = some
    elif case == "copy":
        spare = last.units
    elif case == "stray-copy":
        spare = last.units + some  # so that no delivery seems to vouch for it
    elif case != "returned" and terms.level > 1 and rng.chance(15):
        spare = some
    for bill in paid:
        _move(books, rng, order, bill.day - 1, "received", bill.units)
    billed = sum([bill.units for bill in open if bill.number])
    _deliver(books, rng, order, billed - missing + spare, max([bill.day for bill in paid + open]), terms.instalments)
    if case in ["returned", "replaced"]:
        day = last.day + rng.int(4, 9)
        _move(books, rng, order, day, "returned", some)
        if case == "replaced":
            _move(books, rng, order, day + rng.int(2, 6), "received", some)
    order.units = sum([bill.units for bill in paid]) + billed + spare + order.pack * rng.choice([0, 0, 5, 10])
    return some if case == "returned" else missing

def _raise_price(rng, order, bill):
    """Returns how much of the rise is not owed. No rise is near the tolerance of 2%."""
    if order.case == "small-rise":
        bill.price += max(5, order.price * rng.int(5, 15) // 5000 * 5)
    elif order.case in ["overpriced", "claimed-price", "agreed-price"]:
        bill.price += order.price * rng.int(4, 9) // 500 * 5
    return _with_vat(bill.units, bill.price - order.price) if order.case in ["overpriced", "claimed-price"] else 0

def _mistype(rng, bill):
    """Raises the total that the ledger shows, as if two digits of its pounds had changed places, or else one had been misread."""
    digits = str(_total(bill) // 100)
    swapped = [int(digits[:i] + digits[i + 1] + digits[i] + digits[i + 2:], 10) for i in range(len(digits) - 1) if digits[i] < digits[i + 1]]
    bill.slip = 100 * (rng.choice(swapped) - int(digits) if swapped else 30)

def _credit(books, rng, order, bill, status):
    pence = _total(bill) * rng.int(3, 20) // 100
    reason = rng.choice(["volume rebate", "late delivery", "goodwill"])
    books.credits.append(",".join([DAYS[bill.day + rng.int(2, 10)], order.supplier.id, bill.written, pounds(pence), reason, status]))
    return pence

def _pay_by_hand(books, rng, order, paid, open):
    """A deposit is only ever on an order with no paid invoice, from which it might have been taken already."""
    if not paid and rng.chance(50):
        day, reference, pence = order.day + 1, "DEPOSIT " + order.id, _total(open[0]) * rng.int(2, 5) // 1000 * 100
    else:
        settled = open[:rng.int(1, 2)]
        day, pence = settled[-1].day + rng.int(4, 15), sum([_total(bill) for bill in settled])
        reference = " ".join([rng.choice(_REFERENCES) % bill.number for bill in settled])
    books.statement.append(statement_line(DAYS[day], order.supplier.firm.name, reference, pence))
    return pence

def _copy_of(rng, bill):
    """A copy has no number of its own."""
    written = rng.choice([form % bill.number for form in _COPY_NUMBERINGS if form % bill.number != bill.written])
    return record(day = bill.day, number = None, written = written, units = bill.units, price = bill.price, slip = 0)

def _draw_invoices(rng, terms, order, count):
    """Returns the order's paid invoices and its open ones, each oldest first but for a copy, which comes last."""
    case, earlier = order.case, 0
    if case in ["billed-before", "repeat", "credit-taken", "copy"]:
        earlier = rng.int(1, min(2, terms.instalments))
    elif case not in ["not-delivered", "short-delivery"] and terms.level >= 3 and rng.chance(30):
        earlier = 1
    paid = _draw_bills(rng, terms, order, sorted(rng.sample(_PAID_DAYS, earlier)), None) if earlier else []
    days = rng.sample(_NOT_DUE_DAYS if case == "not-due" else _DUE_DAYS, count - 1 if case in _COPIES else count)
    open = _draw_bills(rng, terms, order, sorted(days), paid[-1].units if case == "repeat" else None)
    if case == "reorder":
        open[-1].units = order.repeats.bill.units
    if case == "copy":
        open.append(_copy_of(rng, rng.choice(paid + open)))
    elif case == "stray-copy":
        open.append(_copy_of(rng, order.repeats.bill))
        open[-1].day = rng.choice(_DUE_DAYS)
    return paid, open

def _draw_order(books, rng, terms, order, count):
    """Writes one order into every report, and returns the truth about it."""
    case, supplier = order.case, order.supplier
    item, usual = rng.choice(_ITEMS[supplier.firm.trade])
    order.price, order.pack = usual * rng.int(85, 115) // 500 * 5, rng.choice(terms.packs)
    if order.repeats:
        item, order.price, order.pack = order.repeats.item, order.repeats.bill.price, order.repeats.pack
    paid, open = _draw_invoices(rng, terms, order, count)
    supplier.paid += [record(item = item, pack = order.pack, bill = bill) for bill in paid]
    missing = _draw_goods(books, rng, terms, order, paid, open)
    deducted = _with_vat(missing, order.price) + _raise_price(rng, order, open[-1])
    if case == "wrong-total":
        _mistype(rng, rng.choice(open))
    if case == "credit":
        deducted += _credit(books, rng, order, rng.choice(open), "open")
    if case == "paid-by-hand":
        deducted += _pay_by_hand(books, rng, order, paid, open)
    for bill in paid:
        taken = _credit(books, rng, order, bill, "taken") if case == "credit-taken" else 0
        _enter(books, order, bill, "paid")
        books.statement.append(statement_line(DAYS[bill.day + rng.int(15, 20)], supplier.firm.name, rng.choice(_REFERENCES) % bill.number, _total(bill) - taken))
    for bill in open:
        _enter(books, order, bill, "open", delay = rng.int(5, 15) if case == "copy" and not bill.number else 0)
    books.orders.append("%s,%s,%s,%s,%d,%s,%d" % (order.id, supplier.id, DAYS[order.day], item, order.units, pounds(order.price), order.pack))
    return record(
        case = case,
        owed = 0 if case in ["not-due", "held", "new-account"] else sum([_total(bill) for bill in open if bill.number]) - deducted,
        name = supplier.firm.name,
        email = supplier.firm.email,
        last = record(written = open[-1].written, price = open[-1].price, total = _total(open[-1])),
        missing = record(units = missing, worth = _with_vat(missing, order.price)),
    )

def _earlier_purchase(rng, supplier):
    """Takes one of a supplier's paid invoices, whose goods are ordered again. None is taken twice."""
    return supplier.paid.pop(rng.int(0, len(supplier.paid) - 1))

def _other_banking(books, rng, terms):
    for _ in range(3 + terms.bills // 16):
        name, reference = rng.choice(_OTHER_PAYEES)
        books.statement.append(statement_line(rng.choice(DAYS[:-1]), name, reference, rng.int(20000, 900000)))
        books.statement.append("%s,CARD SETTLEMENT,%d,,%s" % (rng.choice(DAYS[:-1]), rng.int(100000, 999999), pounds(rng.int(500000, 6000000))))

def draw_books(rng, terms):
    """Returns the reports by name, the truth by order, and the order of each open document."""
    books = record(**{name: [] for name in COLUMNS})
    pools, cases = _draw_suppliers(books, rng, terms), draw_cases(rng, terms)
    truths, number = {}, rng.int(41000, 48000)
    for i, (case, count) in enumerate(cases):
        number += rng.int(1, 4)
        supplier = rng.choice(pools.get(case, pools[None]))
        if case in _REORDERS and not supplier.paid:
            case = _REORDERS[case]
        repeats = _earlier_purchase(rng, supplier) if case in _REORDERS else None
        order = record(id = "PO-%d" % number, repeats = repeats, case = case, supplier = supplier, day = _ORDER_DAYS[i * len(_ORDER_DAYS) // len(cases)], price = 0, pack = 1, units = 0)
        truths[order.id] = _draw_order(books, rng, terms, order, count)
    _other_banking(books, rng, terms)

    first, entries = rng.int(10000, 80000), sorted(books.invoices)
    books.invoices = ["AP-%d,%s" % (first + i, entry[1]) for i, entry in enumerate(entries)]
    documents = {"AP-%d" % (first + i): entry[2] for i, entry in enumerate(entries) if entry[2]}
    return {name: sorted(books[name]) for name in COLUMNS}, truths, documents
