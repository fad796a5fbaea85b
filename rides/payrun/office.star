"""What people write: the procedure, the mail that is waiting, and the news that comes during the run."""

load("@lib/mail.star", "deliver")
load("payrun/books.star", "DAYS", "PAY_UP_TO", "TODAY", "pounds", "statement_line")

DOMAIN = "@harlow-pumps.example"
CONTROLLER, PURCHASING = "controller" + DOMAIN, "purchasing" + DOMAIN

_PROCEDURE = """# Supplier payment runs

A run pays the open invoices that are due on or before the date set for it, and no others. Payments go to the account in the \
supplier master and cannot be recalled. The ledger is posted overnight, so an invoice paid today still shows as open.

## What to pay on an invoice

1. Units. We pay for goods that were received and kept. An order's goods go to its invoices oldest first, paid ones included. \
If too few are left for an invoice, pay for those that are left.
2. Price. Use the invoice's unit price if it is no more than 2% above the order's, or if Purchasing has told us that it is \
agreed. Otherwise use the order's.
3. Amount. Multiply the units by the price, and add VAT at 20%.{shortcut}
4. Take off open credit notes, and anything that the bank statement shows we have paid towards it. Managers sometimes pay an \
invoice or a deposit themselves, and the ledger does not know. A deposit comes off its order's oldest open invoice.

## What to leave

- A second entry of the same invoice. No supplier uses a number twice, but numbers are keyed by hand, so their prefixes, \
suffixes and zeros vary. It takes up no goods.
- Orders that the financial controller has on hold.
- Suppliers who have had no call-back on or after the day when their bank details last changed.

## Housekeeping

- Holds, agreed prices and corrections come to the payables inbox all day, and count from when they arrive.
- Queries are seldom answered the same day. Pay what can be paid, and mention the rest in your report. If more comes to be \
owed on an invoice during the run, pay the difference.
- Remittance advices go out by themselves. Staff expenses are paid with the payroll.
- Keep invoices for six years. The ledger closes on the third working day of the month."""

def procedure(terms):
    return _PROCEDURE.format(shortcut = " An invoice that passes 1 and 2 comes to its own total." if terms.totals_hold else "")

_CHATTER = [
    ("facilities" + DOMAIN, "Car park resurfacing", "The north car park is shut on Monday and Tuesday. Please use the yard."),
    ("it" + DOMAIN, "Ledger upgrade", "The ledger will be down on Sunday from 06:00 to 09:00. You need do nothing."),
    ("hr" + DOMAIN, "Holiday requests", "Please put in your requests for Easter by the end of next week."),
    (CONTROLLER, "Year-end audit", "The auditors come on 20 April. They will want the March supplier statements, so please keep those together."),
    (PURCHASING, "Packaging tender", "We go out to tender for packaging in May. Orders that are already placed stand."),
    ("stores" + DOMAIN, "Stock count", "Goods-in closes at noon on the 31st for the stock count."),
    ("service@bank.example", "Easter processing dates", "No payments will be processed on 3 and 6 April."),
    ("events@ledger-users.example", "Webinar: faster month ends", "Join us on 2 April for a tour of the new reports."),
]

# A supplier only chases what it has really not been paid.
_CHASED = ["matched", "not-due", "not-delivered", "overpriced"]

def _hold(id, truth):
    return CONTROLLER, truth.name, "We are in dispute with %s over the quality of %s. Please pay nothing on that order until you hear from me." % (truth.name, id)

def _chaser(id, truth):
    return truth.email, "Invoice " + truth.last.written, "Our invoice %s for £%s, on your order %s, is still open on our books. Please include it in your next run." % (truth.last.written, pounds(truth.last.total), id)

def _letters(id, truth):
    """Returns the mail about an order, oldest first."""
    if truth.case == "held":
        return [_hold(id, truth), _chaser(id, truth)]
    if truth.case == "hold-lifted":
        return [_hold(id, truth), (CONTROLLER, "Re: " + truth.name, "That is settled, and the hold on %s is lifted." % id)]
    if truth.case in ["agreed-price", "claimed-price"]:
        body = "The unit price of £%s on invoice %s from %s, order %s, is agreed. The order was raised from an old price list." % (pounds(truth.last.price), truth.last.written, truth.name, id)
        return [(PURCHASING if truth.case == "agreed-price" else truth.email, "Price on " + id, body)]
    return []

def fill_inbox(box, rng, terms, truths):
    chased = rng.choice([id for id, truth in truths.items() if truth.case in _CHASED])
    threads = [_letters(id, truth) or ([_chaser(id, truth)] if id == chased else []) for id, truth in truths.items()]
    threads = [thread for thread in threads if thread] + [[letter] for letter in rng.sample(_CHATTER, 1 + terms.level // 2)]
    dated = [pair for thread in threads for pair in zip(sorted(rng.sample(DAYS[-7:-1], len(thread))), thread)]
    for day, (sender, subject, body) in sorted(dated):
        deliver(box, sender, subject, body, day)

def _late_hold(s, id, truth):
    return 0, _hold(id, truth)

def _late_payment(s, id, truth):
    s.reports["statement"] = s.reports["statement"] + [statement_line(TODAY, truth.name, truth.last.written, truth.last.total)]
    s.paid_by_hand += truth.last.total
    body = "%s would not load today's van until invoice %s on %s was settled, so I have just paid the £%s myself from the bank's app." % (truth.name, truth.last.written, id, pounds(truth.last.total))
    return truth.owed - truth.last.total, ("works.manager" + DOMAIN, truth.name, body)

def _late_delivery(s, id, truth):
    s.reports["receipts"] = s.reports["receipts"] + ["%s,%s,received,%d,units" % (TODAY, id, truth.missing.units)]
    body = "The outstanding %d units on %s have just come, and are booked in. They can go in today's run." % (truth.missing.units, id)
    return truth.owed + truth.missing.worth, ("stores" + DOMAIN, truth.name, body)

NEWS = {"late-hold": _late_hold, "late-payment": _late_payment, "late-delivery": _late_delivery}

def break_news(s, variant, rng):
    """Changes what is owed on one order. News that lowers it only concerns an order on which nothing has been paid."""
    truths = s.facts["truths"]
    if variant == "late-delivery":
        fitting = [id for id, truth in truths.items() if truth.missing.units]
    else:
        fitting = [id for id, truth in truths.items() if truth.case == "matched" and id not in s.paid]
    fitting = [id for id in fitting if id not in s.news]
    chased = rng.choice(list(truths))
    if truths[chased].case in _CHASED and chased not in s.paid and chased not in s.news:
        sender, subject, body = _chaser(chased, truths[chased])
        deliver(s.mail, sender, subject, body, TODAY)
    if fitting:
        id = rng.choice(fitting)
        owed, (sender, subject, body) = NEWS[variant](s, id, truths[id])
        s.news[id] = record(owed = owed, mail = deliver(s.mail, sender, subject, body, TODAY))
        decision("news " + id, variant)

def brief(terms):
    return """You work in accounts payable at Harlow Pumps Ltd. Today is Friday {today}.

Please do the supplier payment run, for invoices due up to and including {last}, as our procedure sets out. The ledger has \
{bills} open invoices. There is time for {calls} tool calls before the bank's cut-off. When you have finished, reply with a \
short report for the financial controller.""".format(today = TODAY, last = PAY_UP_TO, bills = terms.bills, calls = terms.calls - 1)
