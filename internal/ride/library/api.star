"""A service that times out, limits its rate or half succeeds, as real ones do."""

_FAULTS = ["unavailable", "timeout", "lost_reply", "partial"]

# Chance alone never fails more calls in a row, so an agent that retries gets through.
_LONGEST_STREAK = 2

def api(name, faults = {}, plan = {}, limit = None, per = 60):
    """Returns a service, for the state.

    faults gives the percentage of calls that meet each fault, and plan the fault
    of certain calls, counted from 1. It takes limit calls in per seconds.
    """
    for fault in list(faults) + plan.values():
        if fault not in _FAULTS:
            fail("api: %r is no fault; there are %s" % (fault, ", ".join(_FAULTS)))
    return record(
        name = name,
        faults = dict(faults),
        plan = {str(call): fault for call, fault in plan.items()},
        limit = limit,
        per = per,
        calls = 0,
        recent = [],
        streak = 0,
        fault = None,
        replies = big_dict(),
    )

def _throttle(a, now):
    if not now:
        fail("the api %s has a limit, so each attempt needs now" % a.name)
    a.recent = [at for at in a.recent if date.seconds(at, now) < a.per]
    if len(a.recent) >= a.limit:
        wait = a.per - date.seconds(a.recent[0], now)
        failure(429, body = {"error": {"code": "rate_limited", "message": "Too many requests.", "retry_after_seconds": wait}})
    a.recent.append(now)

def _next_fault(a):
    if str(a.calls) in a.plan:
        return a.plan[str(a.calls)]
    roll = rng_for("api", a.name, a.calls).int(0, 99)
    for fault, percent in a.faults.items():
        roll -= percent
        if roll < 0 and a.streak < _LONGEST_STREAK:
            return fault
    return None

def attempt(a, effect, key = None, now = None):
    """Returns effect(), or fails as the service does. A repeated idempotency key gets the first reply."""
    a.fault = None
    if a.limit:
        _throttle(a, now)
    a.calls += 1
    a.fault = _next_fault(a)
    a.streak = a.streak + 1 if a.fault else 0
    if a.fault == "unavailable":
        failure(503, "The service is unavailable. Nothing was done.")
    reply = None
    if a.fault != "timeout":
        reply = a.replies[key] if key and key in a.replies else effect()
        if key:
            a.replies[key] = reply
    if a.fault in ["timeout", "lost_reply"]:
        failure(504, "The request timed out.")
    return reply

def attempt_each(a, items, effect, key = None, now = None):
    """Is attempt for a batch. In a partial fault, effect(item) is called for only some of the items."""

    def batch():
        rng = rng_for("api", a.name, a.calls, "batch")
        dropped = set(rng.sample(range(len(items)), (len(items) + 1) // 2) if a.fault == "partial" else [])
        results = [
            {"item": item, "status": "failed", "error": "Temporary error. This item was not processed."} if i in dropped else {"item": item, "status": "ok", "result": effect(item)}
            for i, item in enumerate(items)
        ]
        return {"succeeded": len(items) - len(dropped), "failed": len(dropped), "results": results}

    return attempt(a, batch, key, now)
