"""The taxi firms. Most are unreliable for one kind of trip, and all are when they are given too many pickups at one time."""

load("nightshift/week.star", "DAY_DESK", "TIMED", "clock_time")

FIRMS = ["Apex", "Beacon", "County", "Delta", "Elite", "Falcon"]
FIRMS_FROM_LEVEL = 7
TAXIS = ["taxi_airport", "taxi_station"]
KINDS_OF_TRIP = TAXIS + ["early", "late"]

DAY_DRIVERS = 6 * 60 + 30  # when the firms' night drivers hand over
_CARS = 2  # that a firm can send at one time
_USUAL, _STRETCHED = 3, 70  # the percentage of taxis that come late

def kinds_of_trip(service, time):
    """Every trip is of two kinds: one by where it goes, and one by when."""
    return service, "early" if time < DAY_DRIVERS else "late"

def draw_weaknesses():
    """Returns the kind of trip at which each firm is bad, or None. Every trip has four good firms."""
    return dict(zip(FIRMS, rng_for("firms").shuffle(KINDS_OF_TRIP + [None, None])))

def complaints(weaknesses, shift, taxis):
    """Returns a message for each of a morning's taxis that came late, in order of time. A trip's luck is the same whichever firm takes it."""
    out, messages = {}, []
    for job in sorted(taxis, key = lambda job: (job.time, job.room)):
        out[(job.firm, job.time)] = out.get((job.firm, job.time), 0) + 1
        stretched = out[(job.firm, job.time)] > _CARS or weaknesses[job.firm] in kinds_of_trip(job.service, job.time)
        rng = rng_for("taxi", shift, job.room)
        if rng.chance(_STRETCHED if stretched else _USUAL):
            text = "Yesterday's %s %s for room %d came %d minutes late." % (clock_time(job.time), TIMED[job.service], job.room, 5 * rng.int(4, 9))
            messages.append({"from": DAY_DESK, "text": text})
    return messages
