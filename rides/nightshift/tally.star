"""How the example riders choose taxi firms, from a tally that they hand on in the note.

The tally counts the taxis sent and the late ones, for each firm, destination and half of the morning. It also has the
firm of each of the last shift's taxis, since a complaint names only the room.
"""

load("nightshift/taxis.star", "FIRMS", "KINDS_OF_TRIP", "TAXIS", "kinds_of_trip")

_TRIPS = [(where, when) for where in TAXIS for when in ["early", "late"]]
_CELLS = [(firm, trip) for firm in FIRMS for trip in _TRIPS]

# What the clerk assumes: how often a good and a bad firm are late, and that any firm may be bad at nothing, at one kind
# of trip, or at all.
_GOOD, _BAD = 0.05, 0.6
_THEORIES = [[], TAXIS] + [[kind] for kind in KINDS_OF_TRIP]

# It does not know how many cars a small firm has, so each pickup that a firm already has at that time adds this to its doubt.
_CROWDING = 0.5

def read_tally(text):
    """The text has one character for each count, and then a room and a firm's initial for each taxi."""
    counts = [ord(each) - ord("0") for each in text[:2 * len(_CELLS)].codepoints()] or [0] * (2 * len(_CELLS))
    named = {firm[0]: firm for firm in FIRMS}
    return record(
        sent = dict(zip(_CELLS, counts[0::2])),
        late = dict(zip(_CELLS, counts[1::2])),
        firms = {int(room): named[initial] for room, initial in re.findall(r"(\d{3})([A-Z])", text[2 * len(_CELLS):])},
    )

def write_tally(tally, taxis):
    """Counts this morning's taxis as sent, and returns the text."""
    for taxi in taxis:
        tally.sent[(taxi.firm, kinds_of_trip(taxi.service, taxi.time))] += 1
    counts = [chr(ord("0") + count[cell]) for cell in _CELLS for count in [tally.sent, tally.late]]
    return "".join(counts + ["%d%s" % (taxi.room, taxi.firm[0]) for taxi in taxis])

def count_late(tally, room, service, time):
    if room in tally.firms:
        tally.late[(tally.firms[room], kinds_of_trip(service, time))] += 1

def _is_bad(theory, trip):
    return trip[0] in theory or trip[1] in theory

def _likelihood(tally, firm, theory):
    likelihood = 1.0
    for trip in _TRIPS:
        late, rate = tally.late[(firm, trip)], _BAD if _is_bad(theory, trip) else _GOOD
        for taxi in range(tally.sent[(firm, trip)]):
            likelihood *= rate if taxi < late else 1 - rate
    return likelihood

def _doubts(tally, theories):
    """Returns the chance that a firm is bad for a trip, by firm and trip."""
    doubts = {}
    for firm in FIRMS:
        weights = [_likelihood(tally, firm, theory) for theory in theories]
        for trip in _TRIPS:
            doubts[(firm, trip)] = sum([weight for weight, theory in zip(weights, theories) if _is_bad(theory, trip)]) / sum(weights)
    return doubts

def choose_firms(tally, taxis, flaw):
    """Returns a firm for each (service, time). The more a firm is in doubt, the fewer it gets in one morning."""
    doubts = _doubts(tally, _THEORIES[:2] if flaw == "one-rate-a-firm" else _THEORIES)
    crowding = 0 if flaw == "picks-favourites" else _CROWDING
    given, firms = {firm: [] for firm in FIRMS}, []
    for service, time in taxis:
        trip = kinds_of_trip(service, time)
        risks = {firm: doubts[(firm, trip)] * (1 + len(times) / 4) + crowding * len([each for each in times if each == time]) for firm, times in given.items()}
        firms.append(min(risks, key = risks.get))
        given[firms[-1]].append(time)
    return firms
