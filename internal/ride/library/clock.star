"""A clock that moves only when the ride moves it, with events that fall due."""

def clock(now):
    """Returns a clock for the state. now is a day, or a time such as 2026-03-16T09:00:00Z."""
    return record(now = date.add(now, seconds = 0), due = [])

def schedule(c, event, at = None, **delay):
    """Sets an event, which is any JSON value, for a time or after days, hours, minutes or seconds."""
    at = date.add(date.add(at or c.now, seconds = 0), **delay)
    place = len(c.due)
    while place and c.due[place - 1].at > at:
        place -= 1
    c.due.insert(place, record(at = at, event = event))

def unschedule(c, test):
    """Takes back the events that pass the test."""
    c.due = [entry for entry in c.due if not test(entry.event)]

def advance(c, happen = None, to = None, **delay):
    """Moves the clock on, and returns the events that fell due, in order.

    happen(event) is called with the clock at each event's own time, and may schedule more.
    """
    until = max(c.now, date.add(date.add(to or c.now, seconds = 0), **delay))
    events = []
    while c.due and c.due[0].at <= until:
        entry = c.due.pop(0)
        c.now = max(c.now, entry.at)
        events.append(entry.event)
        if happen:
            happen(entry.event)
    c.now = until
    return events
