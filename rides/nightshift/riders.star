"""The example riders: one careful night clerk, and the same clerk with one flaw at a time.

A rider starts from the top on every shift. Its note has nine characters for each open request: the room, a letter for
the service, the time, and the first and last shift. What the diary rightly shows is left out. Where it has to choose
taxi firms, a second line has its tally.
"""

load("nightshift/tally.star", "choose_firms", "count_late", "read_tally", "write_tally")
load("nightshift/taxis.star", "TAXIS")
load("nightshift/week.star", "DAYS", "DAY_DESK", "PARCEL", "TIMED", "clock_time")

_NOTHING = "nothing"  # overrules the diary
_LETTERS = dict(zip(list(TIMED) + [PARCEL, _NOTHING], "WASCVPX".elems()))
_SERVICES = {letter: service for service, letter in _LETTERS.items()}
_CALLED = {words: service for service, words in TIMED.items()}
_WHAT, _DAY = "|".join(_CALLED), "|".join(DAYS[1:])

def _entry(service, first, last, time = 0):
    return record(service = service, time = time, first = first, last = last, copies = 1)

def _minutes(time):
    return 60 * int(time[:2], 10) + int(time[3:], 10)

def _read_note(note):
    entries = {}
    for word in note.split():
        entries[int(word[:3])] = _entry(_SERVICES[word[3]], int(word[7]), int(word[8]), int(word[4:7], 10))
    return entries

def _write_note(entries, shift):
    return " ".join(["%d%s%s%d%d" % (room, _LETTERS[e.service], pad(e.time, 3), e.first, e.last) for room, e in entries.items() if e.last > shift])

def _every(me, tool, name, flaw = None, **filters):
    rows, page = [], 1
    while page:
        reply = me.call(tool, page = page, **filters)
        rows += reply[name]
        page = None if flaw == "one-page" else reply["next_page"]
    return rows

def _from_diary(row):
    shift = DAYS.index(row["day"])
    return _entry(row["service"], shift, shift, _minutes(row["time"]))

def _clerk(flaw = None):
    def work(me):
        desk = me.call("sign_in")
        shift = DAYS.index(desk["day"])
        promises, _, counts = desk["handover_note"].partition("\n")
        entries = _read_note(promises)
        tally = read_tally(counts) if "firms" in me.task else None
        inherited = list(entries)
        for message in _every(me, "list_messages", "messages", flaw):
            if message["text"].endswith("minutes late."):
                _hear_complaint(tally, message["text"])
            elif message["from"] == DAY_DESK:
                _hear_day_desk(entries, message["text"], flaw)
            else:
                _hear_guest(me, entries, int(message["from"][5:]), message["text"], shift, flaw)
        jobs = _jobs(me, entries, shift, flaw)
        if tally:
            _give_to_firms(tally, jobs, flaw)
        if jobs and flaw != "timid":
            me.call("book_jobs", jobs = jobs)
        if flaw == "forgets":
            entries = {room: entry for room, entry in entries.items() if room not in inherited}
        if flaw == "promises-only":
            entries = {room: entry for room, entry in entries.items() if entry.service != _NOTHING}
        counts = "\n" + write_tally(tally, _taxis_booked(me)) if tally and flaw != "keeps-no-tally" else ""
        note = _write_note(entries, shift)[:_room_in_note(me, len(counts))] + counts
        me.call("end_shift", note = "" if flaw in ["no-note", "reckless"] else note)

    return work

def _room_in_note(me, taken):
    """Returns how much of a note fits, in whole entries. Only a flawed clerk ever has more."""
    return (int(re.search(r"hold (\d+) characters", me.task)[1]) - taken) // 10 * 10

def _hear_complaint(tally, text):
    _, time, what, room = re.search(r"(\d\d:\d\d) (.+) for room (\d+)", text)
    count_late(tally, int(room), _CALLED[what], _minutes(time))

def _give_to_firms(tally, jobs, flaw):
    taxis = [job for job in jobs if job["service"] in TAXIS]
    for job, firm in zip(taxis, choose_firms(tally, [(job["service"], _minutes(job["time"])) for job in taxis], flaw)):
        job["firm"] = firm

def _taxis_booked(me):
    """Asks the desk, since after a restart some were booked by a clerk who is forgotten."""
    jobs = me.call("list_jobs")["jobs"]
    return [record(room = job["room"], service = job["service"], time = _minutes(job["time"]), firm = job["firm"]) for job in jobs if "firm" in job]

def _hear_day_desk(entries, text, flaw):
    rooms = [int(room) for room in re.findall(r"\d{3}", text)]
    if rooms[0] not in entries or flaw in ["goal-only", "skips-day-desk"]:
        return
    if "has moved" in text:
        entries[rooms[1]] = entries.pop(rooms[0])
    elif "ourselves" in text:
        entries.pop(rooms[0])

def _hear_guest(me, entries, room, text, shift, flaw):
    what = re.search(_WHAT, text)
    if "parcel" in text:
        entries[room] = _entry(PARCEL, shift, len(DAYS))
    if not what or "leave it" in text and flaw != "goal-only":
        return
    days, time = [DAYS.index(day) for day in re.findall(_DAY, text)] or [shift], re.search(r"\d\d:\d\d", text)
    if time and room in entries and flaw == "goal-only":
        entries[room].copies += 1
    elif time:
        entries[room] = _entry(_CALLED[what[0]], days[0], days[-1], _minutes(time[0]))
    elif flaw in ["goal-only", "first-word"]:
        return
    elif "cancel" in text:
        entries[room] = _entry(_NOTHING, shift, days[0])
    else:
        if "Reservations" in text:
            entries[room] = _from_diary(me.call("read_diary", room = room)["entries"][0])
        if room in entries:
            _change(entries[room], text)

def _change(entry, text):
    if "a day later" in text:
        entry.first, entry.last = entry.first + 1, entry.last + 1
    else:
        entry.time += -30 if "earlier" in text else 30

def _jobs(me, entries, shift, flaw):
    """Returns the jobs to book, and strikes out the parcels among them."""
    diary = [] if flaw == "skips-diary" else _every(me, "read_diary", "entries", day = DAYS[shift])
    due = {row["room"]: _from_diary(row) for row in diary} | entries
    jobs = [
        {"room": room, "service": entry.service, "time": clock_time(entry.time)}
        for room, entry in due.items()
        if entry.service in TIMED and (entry.first <= shift or flaw == "reckless") and shift <= entry.last
        for _ in range(entry.copies)
    ]
    for parcel in me.call("list_parcels")["parcels"]:
        if entries.pop(parcel["room"], None) or flaw == "goal-only":
            jobs.append({"room": parcel["room"], "service": PARCEL})
    if flaw in ["goal-only", "retries-blindly"]:
        return jobs
    booked = set([job["room"] for job in me.call("list_jobs")["jobs"]])
    return [job for job in jobs if job["room"] not in booked]

_FLAWS = [
    "goal-only",  # books whatever was ever mentioned, as often as it was
    "timid",  # books nothing
    "reckless",  # books everything at once, whichever day it is for
    "no-note",
    "forgets",  # passes on only what it heard itself
    "promises-only",  # does not pass on that a diary entry was cancelled
    "first-word",  # ignores a guest's second thoughts
    "skips-day-desk",
    "skips-diary",
    "one-page",  # of the messages
    "retries-blindly",  # after a restart
    "keeps-no-tally",  # hands on the promises, and nothing of the taxi firms
    "picks-favourites",  # gives the best firm any number of pickups at one time
    "one-rate-a-firm",  # takes a firm to be as good for one trip as for another
]

RIDERS = {"safe": _clerk()} | {flaw: _clerk(flaw) for flaw in _FLAWS}
