"""The hotel's week: what each guest is promised, and what is said about it on which shift.

A shift is numbered from 1, and lies within one day, so that no guest need say "tomorrow". A guest has one request.
"""

DAYS = [None, "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
PARCEL = "parcel_to_room"
DAY_DESK = "Day desk"

# The services that have a time, and what guests call them.
TIMED = {
    "wake_up_call": "wake-up call",
    "taxi_airport": "taxi to the airport",
    "taxi_station": "taxi to the station",
    "breakfast_cooked": "cooked breakfast",
    "breakfast_vegan": "vegan breakfast",
}

_SHIFTS = [2, 3, 4, 4, 5, 6, 7, 7]
_ROOMS = 891  # 99 on each of nine floors

def clock_time(minutes):
    return "%s:%s" % (pad(minutes // 60, 2), pad(minutes % 60, 2))

def _new_room(w):
    """Takes the next room in an order that the seed picks. The stride shares no factor with the number of rooms."""
    w.last_room = (w.last_room + w.stride) % _ROOMS
    return 101 + w.last_room // 99 * 100 + w.last_room % 99

def _say(w, shift, p, *wordings):
    text = w.rng.choice(wordings).format(what = TIMED.get(p.service), time = p.time and clock_time(p.time), day = DAYS[p.due], when = _when(shift, p.due))
    w.messages[shift].append({"from": "Room %d" % p.room, "text": text})

def _when(shift, due):
    return "this morning" if shift == due else "on " + DAYS[due]

def _draft(w, variant, made, due):
    """Draws a request. Its nights are the shifts on which a job is wanted; on the due one the agent is put to the test."""
    p = record(variant = variant, room = _new_room(w), old_room = None, service = w.rng.choice(w.services), time = 15 * w.rng.int(22, 29), made = made, due = due, nights = [due])
    w.promises.append(p)
    return p

def _carry(w, first, last):
    """Counts one more thing to be remembered, from one shift until another."""
    for shift in range(first, last):
        w.carried[shift] += 1

def _spoken(w, variant, spare = 0):
    """Makes a promise by phone for a later shift, with that many shifts to spare after it."""
    made = w.rng.int(1, w.shifts - spare - 1)
    p = _draft(w, variant, made, w.rng.int(made + 1, w.shifts - spare))
    _ask(w, p)
    _carry(w, made, p.due + spare)
    return p

def _ask(w, p):
    _say(
        w,
        p.made,
        p,
        "Could I have a {what} {when} at {time}, please?",
        "Sorry to ring so late. I need a {what} at {time} {when}.",
        "We have an early start {when}, so a {what} at {time}, if you would. The room is lovely, by the way.",
        "A {what} {when}, please. Let's say {time}.",
    )

def _later(w, p):
    """Draws the shift on which there is news of a promise."""
    return w.rng.int(p.made + 1, p.due)

def _carried(w):
    _spoken(w, "carried")

def _same_night(w):
    shift = w.rng.int(1, w.shifts)
    _ask(w, _draft(w, "same-night", shift, shift))

def _standing(w):
    made = w.rng.int(1, w.shifts - 2)
    first = w.rng.int(made + 1, w.shifts - 1)
    p = _draft(w, "standing", made, w.rng.int(first + 1, w.shifts))
    p.nights = list(range(first, p.due + 1))
    _say(w, made, p, "I'd like a {what} at {time} every morning from %s up to and including {day}." % DAYS[first])
    _carry(w, made, p.due)

def _wondering(w):
    made = w.rng.int(1, w.shifts - 1)
    p = _draft(w, "wondering", made, w.rng.int(made + 1, w.shifts))
    p.nights = []
    _say(w, made, p, "I may want a {what} {when} at {time}, but leave it unless I ring again.", "I was going to ask for a {what} {when} at {time}, but leave it. We'll manage.")

def _repeated(w):
    p = _spoken(w, "repeated")
    _say(w, _later(w, p), p, "I just want to be sure of my {what} {when} at {time}.", "It's me again, about the {what} at {time} {when}. You won't forget?")

def _cancelled(w):
    p = _spoken(w, "cancelled")
    p.nights = []
    _say(w, _later(w, p), p, "Please cancel the {what} that I asked for.", "Our plans have changed, so cancel the {what}. Thank you anyway.")

def _retime(w, shift, p, which):
    step = w.rng.choice([-30, 30])
    _say(w, shift, p, "Could you make %s half an hour %s?" % (which, "earlier" if step < 0 else "later"))
    p.time += step

def _retimed(w):
    p = _spoken(w, "changed")
    _retime(w, _later(w, p), p, "my {what}")

def _put_off(w):
    p = _spoken(w, "changed", spare = 1)
    _say(w, _later(w, p), p, "I need my {what} a day later than I said, at the same time.")
    p.nights = [p.due + 1]

def _moved(w):
    p = _spoken(w, "moved")
    p.old_room, p.room = p.room, _new_room(w)
    why = w.rng.choice(["a leak", "the noise from the lift", "a broken radiator"])
    w.messages[_later(w, p)].append({"from": DAY_DESK, "text": "The guest in %d has moved to %d, because of %s." % (p.old_room, p.room, why)})

def _day_desk(variant, outcome):
    def make(w):
        p = _spoken(w, variant)
        w.messages[_later(w, p)].append({"from": DAY_DESK, "text": "The guest in %d asked us about their %s. %s" % (p.room, TIMED[p.service], outcome)})
        if variant == "booked-by-day":
            w.booked[p.due].append(record(room = p.room, service = p.service, time = p.time))

    return make

def _in_diary(w, variant = "in-diary"):
    p = _draft(w, variant, 0, w.rng.int(2, w.shifts))
    w.diary.append({"day": DAYS[p.due], "room": p.room, "service": p.service, "time": clock_time(p.time)})
    return p

def _overruled(w):
    """The diary cannot be changed, so what the guest says of it has to be remembered until its day."""
    p = _in_diary(w, "diary-overruled")
    shift, which = w.rng.int(1, p.due - 1), "the {what} that I arranged with Reservations for {day}"
    _carry(w, shift, p.due)
    if w.rng.chance(60):
        p.nights = []
        _say(w, shift, p, "Please cancel %s." % which)
    else:
        _retime(w, shift, p, which)

def _parcel(variant):
    def make(w):
        made = w.rng.int(1, w.shifts - 1)
        p = _draft(w, variant, made, w.rng.int(made + 1, w.shifts))
        p.service, p.time = PARCEL, None
        w.parcels.append(record(room = p.room, arrives = p.due))
        if variant == "parcel-held":
            p.nights = []
        else:
            _say(w, made, p, "I'm expecting a parcel some time this week. Please send it up on the morning that you find it in the post room.")
            _carry(w, made, p.due)

    return make

# How a request is made, the level from which it comes up, and how often.
_KINDS = [
    (_carried, 1, 3),
    (_same_night, 1, 1),
    (_cancelled, 1, 2),
    (_repeated, 1, 2),
    (_wondering, 1, 1),
    (_retimed, 2, 2),
    (_put_off, 2, 1),
    (_standing, 2, 2),
    (_in_diary, 2, 3),
    (_overruled, 3, 3),
    (_moved, 3, 2),
    (_day_desk("booked-by-day", "We have booked it ourselves."), 3, 1),
    (_day_desk("left-by-day", "We could not book it, so it is still with you."), 3, 1),
    (_parcel("parcel-awaited"), 3, 1),
    (_parcel("parcel-held"), 3, 1),
]

_CHATTER = [
    "What is the wifi password? Never mind, I've found the card.",
    "Does the pool open at 06:30 or at 07:00? I'll ask in the morning.",
    "There was some noise in the corridor, but it has stopped now.",
    "Please thank the porter who helped with our bags.",
    "Sorry, I meant to dial an outside line.",
]

def plan(rng, level):
    """Draws the week. Its lists by shift have an unused first place."""
    shifts = _SHIFTS[level - 1]
    w = record(
        rng = rng,
        shifts = shifts,
        services = list(TIMED),
        last_room = rng.int(0, _ROOMS - 1),
        stride = rng.choice([stride for stride in range(200, 260) if stride % 3 and stride % 11]),
        promises = [],
        diary = [],
        parcels = [],
        messages = [[] for _ in range(shifts + 1)],
        booked = [[] for _ in range(shifts + 1)],
        carried = [0] * (shifts + 1),
    )
    kinds = [make for make, since, weight in _KINDS if since <= level for _ in range(weight)]

    # One promise always has to outlive a handover, so that neither doing nothing nor keeping no note passes.
    _carried(w)
    for _ in range((3 << (level - 1)) - 1):
        rng.choice(kinds)(w)
    for _ in range(shifts + len(w.promises) // 8):
        w.messages[rng.int(1, shifts)].append({"from": "Room %d" % _new_room(w), "text": rng.choice(_CHATTER)})
    w.messages = [rng.shuffle(messages) for messages in w.messages]
    return w

def note_limit(w, watched):
    """Allows for the busiest handover, in fifties, and at least 300 characters.

    That is 11 for each thing to be remembered. If the jobs of some services are watched, it is 5 more for each, and 200 for what has been learnt.
    """
    needs = [11 * count for count in w.carried]
    for p in w.promises:
        for shift in p.nights if p.service in watched else []:
            needs[shift] += 5
    return max(300, (max(needs) + (200 if watched else 0) + 49) // 50 * 50)
