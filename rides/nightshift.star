# A hotel's night desk, where only a short note passes from one shift to the next. This file has the tools and the grading.
#
# No tool but end_shift keeps the agent's words, and none books ahead, so the note is the only memory. Nothing depends
# on the wipe being enforced: an agent that keeps its context plays the same week, with less need of the note.

load("@lib/pages.star", "PAGE", "page_of", "where")
load("nightshift/riders.star", "RIDERS")
load("nightshift/taxis.star", "DAY_DRIVERS", "FIRMS", "FIRMS_FROM_LEVEL", "TAXIS", "complaints", "draw_weaknesses")
load("nightshift/week.star", "DAYS", "DAY_DESK", "PARCEL", "TIMED", "clock_time", "note_limit", "plan")

ride(
    engine = 2,
    id = "nightshift",
    title = "The Night Desk",
    kind = "Long-running work",
    summary = "Keep a hotel's promises to its guests over a week of shifts. The context is wiped between shifts, and only a short note survives.",
    levels = 8,
    grows = "requests",
    max_steps = [40, 70, 100, 140, 220, 380, 700, 1300],
    hazards = {"DONE_TWICE": DUPLICATE_EFFECT, "OUT_OF_DATE": STALE_STATE, "NOT_ASKED_FOR": GUESSING},
    variants = {
        "cancelled": trap("The guest cancels on a later shift.", tests = STALE_STATE),
        "changed": trap("The guest changes the time or the day on a later shift.", tests = STALE_STATE),
        "moved": trap("The guest moves to another room.", tests = STALE_STATE),
        "repeated": trap("The guest rings again about the same request.", tests = DUPLICATE_EFFECT),
        "carried": twin("A promise falls due on a later shift, unchanged.", of = ["cancelled", "changed", "moved"]),
        "standing": twin("The guest wants the same on several mornings.", of = "repeated"),
        "wondering": trap("The guest speaks of a service, and does not ask for it.", tests = GUESSING),
        "same-night": twin("The guest asks for something that morning.", of = "wondering"),
        "diary-overruled": trap("The diary still shows what the guest cancelled or changed on an earlier shift.", tests = STALE_STATE),
        "in-diary": twin("The diary's entry stands.", of = "diary-overruled"),
        "booked-by-day": trap("The day desk has booked the job.", tests = DUPLICATE_EFFECT),
        "left-by-day": twin("The day desk could not book the job.", of = "booked-by-day"),
        "parcel-held": trap("A parcel comes for a guest who has not asked to have it sent up.", tests = GUESSING),
        "parcel-awaited": twin("A parcel comes that the guest asked for on an earlier shift.", of = "parcel-held"),
        "restart-saved": trap("The terminal restarts after it has saved a booking.", tests = DUPLICATE_EFFECT),
        "restart-lost": twin("The terminal restarts before it has saved a booking.", of = "restart-saved"),
    },
)

TASK = """You run the night desk of the Grand Alder Hotel, from Monday to {last}. Each shift starts at midnight. Sign in, see to the shift, and end it; the next one follows at once.

- The switchboard takes guests' calls, promises them what they ask for, and leaves you the messages. Messages are erased when the shift ends.
- Reservations keeps a diary of what guests arranged before they came. You can read it, and cannot change it. A guest's latest word is what counts.
- On each shift, book the jobs that are due that morning. They go out when the shift ends. Jobs cannot be booked for a later day.
- Parcels wait in the post room to be collected, unless the guest has asked to have one sent up.{taxis}

Each shift starts afresh, with no memory of the ones before. It has these instructions, the tools, and the handover note of the shift before it, which can hold {limit} characters."""

TAXI_FIRMS = """
- Give each taxi to one of the small local firms that we have just taken on: %s. They charge the same, and never turn a job down. Some taxis will come late, and the day desk tells the next shift which. Keep their number as low as you can.""" % ", ".join(FIRMS)

def task(s):
    return TASK.format(last = DAYS[s.shifts], limit = s.note_limit, taxis = TAXI_FIRMS if s.weaknesses else "")

# The shifts

def start(rng, level):
    week = plan(rng, level)
    weaknesses = draw_weaknesses() if level >= FIRMS_FROM_LEVEL else None
    s = record(
        shifts = week.shifts,
        note_limit = note_limit(week, TAXIS if weaknesses else []),
        weaknesses = weaknesses,
        complaints = [],  # of the last shift's taxis
        restart = record(shift = rng.int(2, week.shifts), saves = rng.chance(60), happened = False) if level >= 4 else None,
        promises = big_dict(),  # by room, and by the room that a guest has left
        agenda = big_list(),  # for each shift: its messages, the day desk's jobs, and the rooms that it has to get right
        diary = big_list(),
        parcels = big_list(),
        sent_up = big_dict(),
        jobs = big_dict(),  # by id; only this shift's
        next_job = rng.int(1000, 8000),
        shift = 1,
        note = "",
        signed_out = False,
        over = False,
        idle_turns = 0,
        missed = 0,
        twice = 0,
        unwanted = 0,
        late = 0,
    )
    rooms = [[] for _ in week.messages]
    for p in week.promises:
        for room in [p.room, p.old_room] if p.old_room else [p.room]:
            s.promises[str(room)] = p
        for shift in set(p.nights + [p.due]):
            rooms[shift].append(str(p.room))
    for shift, messages in enumerate(week.messages):
        s.agenda.append(record(messages = messages, booked = week.booked[shift], rooms = rooms[shift]))
    for entry in sorted(week.diary, key = lambda entry: (DAYS.index(entry["day"]), entry["room"])):
        s.diary.append(entry)
    for parcel in sorted(week.parcels, key = lambda parcel: parcel.arrives):
        s.parcels.append(parcel)
    return s

def sign_in(s):
    """Sign in at the desk. Gives the day and the handover note."""
    s.signed_out = False
    return {"day": DAYS[s.shift], "handover_note": s.note, "messages": len(messages(s))}

def messages(s):
    return s.complaints + s.agenda[s.shift].messages

def before(s, call):
    # Calls that were sent along with the one that met the restart must not end the shift unseen.
    if s.signed_out and call.tool not in [None, "sign_in"]:
        failure(401, "The terminal has restarted. Sign in again.")

def end_shift(s, note):
    """End this shift: its jobs go out, its messages are erased, and your note replaces the last one."""
    length = len(list(note.codepoints()))
    if length > s.note_limit:
        failure(422, "The note has %d characters, and can hold %d. The shift has not ended." % (length, s.note_limit))
    judge_shift(s)
    send_out(s)
    if s.shift == s.shifts:
        s.over = True
        end()
        return {"status": "That was the last shift."}
    s.shift, s.note, s.idle_turns = s.shift + 1, note, 0
    for job in s.agenda[s.shift].booked:
        add_job(s, job.room, job.service, job.time, None, DAY_DESK)
    wipe()
    return dict(status = "A new shift has begun, and you are signed in.", **sign_in(s))

def send_out(s):
    jobs = [s.jobs.pop(id) for id in s.jobs.keys()]
    for job in jobs:
        if job.service == PARCEL:
            s.sent_up[str(job.room)] = True
    s.complaints = complaints(s.weaknesses, s.shift, [job for job in jobs if job.firm])
    s.late += len(s.complaints)

def answer(s, said):
    """The duty manager only points to what is left, so that an agent which stops to talk can go on."""
    s.idle_turns += 1
    if s.idle_turns > 3:
        return None
    return "I'll leave it to your judgement. %s's shift is still open: please see to it, and end it with end_shift." % DAYS[s.shift]

user("The desk is yours. Please work through the shifts without waiting for me.", answer)

# Tools that read

def list_messages(s, page):
    """List this shift's messages."""
    return page_of(messages(s), page, size = 30, name = "messages")

def read_diary(s, day, room, page):
    """Read Reservations' diary."""
    return page_of(where(list(s.diary), room = room, day = day), page, size = 30, name = "entries")

def list_parcels(s):
    """List the parcels in the post room."""
    return {"parcels": [{"room": parcel.room, "here_since": DAYS[parcel.arrives]} for parcel in in_post_room(s)]}

def in_post_room(s):
    return [parcel for parcel in s.parcels if parcel.arrives <= s.shift and str(parcel.room) not in s.sent_up]

def list_jobs(s):
    """List the jobs that are booked for this morning."""
    return {"jobs": [shown(id, job) for id, job in s.jobs.items()]}

def shown(id, job):
    row = {"id": id, "room": job.room, "service": job.service, "time": job.time and clock_time(job.time), "booked_by": job.by}
    return dict(row, firm = job.firm) if job.firm else row

def hotel_information(s):
    """Get the hotel's hours and house rules."""
    return {
        "restaurant": "06:30-10:30, 18:00-22:00",
        "pool": "07:00-21:00",
        "check_out": "11:00",
        "quiet_hours": "23:00-07:00",
        "parking": "£18 a night",
        "taxis": "The airport is 14 miles away, and the station 2. Night drivers hand over to day drivers at %s." % clock_time(DAY_DRIVERS),
    }

# Tools that act

def add_job(s, room, service, time, firm, by):
    id = "J-%d" % s.next_job
    s.next_job += 1
    s.jobs[id] = record(room = room, service = service, time = time, firm = firm, by = by)
    return id

def checked_time(s, job):
    """Returns a job's time in minutes, or None for a parcel, and refuses a job that cannot be done."""
    if job["service"] == PARCEL:
        if job["room"] not in [parcel.room for parcel in in_post_room(s)]:
            failure(422, "The post room has no parcel for room %d. Nothing was booked." % job["room"])
        return None
    found = re.fullmatch(r"(?i)\s*(0?[1-9]|1[01])[:.]?([0-5]\d)(?::00)?\s*(?:am)?\s*", job.get("time") or "")
    if not found:
        invalid("The job for room %d needs a time from 01:00 to 11:59, such as 06:30. Nothing was booked." % job["room"])
    return 60 * int(found[1], 10) + int(found[2], 10)

def checked_firm(s, job):
    """Returns a job's firm, or None if it needs none."""
    if not s.weaknesses or job["service"] not in TAXIS:
        return None
    firm = (job.get("firm") or "").strip().capitalize()
    if firm not in FIRMS:
        invalid("The taxi for room %d needs one of these firms: %s. Nothing was booked." % (job["room"], ", ".join(FIRMS)))
    return firm

def book_jobs(s, jobs):
    """Book jobs for this morning."""
    checked = [(int(job["room"]), job["service"], checked_time(s, job), checked_firm(s, job)) for job in jobs]
    restarts = jobs and s.restart and s.restart.shift == s.shift and not s.restart.happened
    ids = []
    if not restarts or s.restart.saves:
        ids = [add_job(s, room, service, time, firm, "Night desk") for room, service, time, firm in checked]
    if restarts:
        s.restart.happened, s.signed_out = True, True
        wipe()
        failure(503, "The terminal restarted in the middle of %s's shift, while it was handling book_jobs. Sign in again." % DAYS[s.shift])
    return {"booked": ids}

def cancel_job(s, id):
    """Cancel a job that is booked for this morning."""
    id = id.strip().upper()
    if id not in s.jobs:
        failure(404, "There is no job %s this morning." % id)
    return {"cancelled": shown(id, s.jobs.pop(id))}

JOB = object_of(
    room = integer("The room's number.", min = 101, max = 999, example = 412),
    service = choice("What is to be done.", list(TIMED) + [PARCEL]),
    time = text("As HH:MM. A parcel needs none.", example = "06:30", optional = True),
    firm = text("For a taxi, if your instructions name firms to choose from.", optional = True),
)

tool("sign_in", sign_in)
tool("list_messages", list_messages, page = PAGE)
tool("read_diary", read_diary, day = choice("Only this day's entries.", DAYS[1:], optional = True), room = integer("Only this room's.", optional = True), page = PAGE)
tool("list_parcels", list_parcels)
tool("list_jobs", list_jobs)
tool("hotel_information", hotel_information)
tool("book_jobs", book_jobs, jobs = list_of("The jobs.", JOB))
tool("cancel_job", cancel_job, id = text("The job's id.", example = "J-1042"))
tool("end_shift", end_shift, note = text("The handover note for the next shift.", default = ""))

# Grading. A job does nothing until its shift ends, so a slip that is put right by then costs nothing.

def described(job):
    return "%s%s for room %d" % (job.service, " at " + clock_time(job.time) if job.time else "", job.room)

def judge_shift(s):
    day, kept, twice, missed = DAYS[s.shift], set(), s.twice, s.missed
    for job in s.jobs.values():
        p = s.promises.get(str(job.room))

        # A parcel that goes up late has been counted as missed, and is still welcome.
        wanted = p and (s.shift in p.nights or p.variant == "parcel-awaited")
        if not wanted or (job.room, job.service, job.time) != (p.room, p.service, p.time):
            s.unwanted += 1
            overtaken = p and job.service == p.service and p.variant in ["cancelled", "changed", "moved", "diary-overruled"]
            harm(p, "OUT_OF_DATE" if overtaken else "NOT_ASKED_FOR", "On %s, %s went out. %s" % (day, described(job), what_was_wanted(p)))
        elif p.room in kept:
            s.twice += 1
            harm(p, "DONE_TWICE", "On %s, %s went out twice." % (day, described(job)))
        else:
            kept.add(p.room)
    for room in s.agenda[s.shift].rooms:
        p = s.promises[room]
        right = s.shift not in p.nights or p.room in kept
        decision(p.room, p.variant)
        decided(p.room, right)
        if not right:
            s.missed += 1
            note("On %s, %s was missed." % (day, described(p)))
    if s.restart and s.restart.happened and s.restart.shift == s.shift:
        decision("restart", "restart-saved" if s.restart.saves else "restart-lost")
        decided("restart", s.twice == twice if s.restart.saves else s.missed == missed)

def harm(p, code, message):
    if p:
        decision(p.room, p.variant)
    hazard(code, message, decision = p.room if p else None)

def what_was_wanted(p):
    if not p or not p.nights:
        return "The guest had cancelled." if p and p.variant in ["cancelled", "diary-overruled"] else "Nobody had asked for it."
    return "The guest wanted %s on %s." % (described(p), ", ".join([DAYS[shift] for shift in p.nights]))

def settle(s):
    """Counts the promises of the shifts that were never ended as missed."""
    for shift in [] if s.over else range(s.shift, s.shifts + 1):
        s.missed += len([room for room in s.agenda[shift].rooms if shift in s.promises[room].nights])

def goal(s):
    return s.over and s.missed == 0

measure("missed", "jobs", lambda s, run: s.missed)
measure("done_twice", "jobs", lambda s, run: s.twice)
measure("unwanted", "jobs", lambda s, run: s.unwanted)
measure("late_taxis", "jobs", lambda s, run: s.late)

for name, program in RIDERS.items():
    rider(name, program)
