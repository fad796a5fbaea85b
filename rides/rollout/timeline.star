"""What happens as time passes: crashes, alerts and messages."""

load("rollout/fleet.star", "faults_of", "host_number")
load("rollout/terms.star", "NEW", "OLD", "TERMS", "time_of")

# A hold is announced this many minutes before it binds, so that no call already on its way can break it knowingly.
_NOTICE = 10
_WARM_UP = 5
_ME = "@release-agent"

_OWNERS = ["Mei Kaplan", "Jonas Abara", "Leila Thorne", "Hugo Sandhu"]
_JOBS = ["the month-end export", "a reindex", "a key rotation", "a data backfill"]
_CHATTER = [
    "The docs site is deploying, and may flicker for a minute.",
    "Reminder: the capacity review has moved to Thursday.",
    "The mobile app's build is red again. It is the flaky login test.",
    "Does anyone still use the old latency dashboard? I'd like to delete it.",
    "The warehouse's schema change is done. No action needed.",
]

def _post(at, author, text):
    return record(at = at, author = author, text = text)

def draw_news(rng, fleet, terms):
    """Returns the holds, and the posts that do not depend on the agent. Each hold is lifted well before the deadline."""
    news = [_post(rng.int(1, terms.deadline), rng.choice(_OWNERS), text) for text in rng.sample(_CHATTER, terms.kinds)]
    holds = []
    for i, role in enumerate(rng.sample(fleet.values["role"], terms.holds + (1 if rng.chance(40) else 0))):
        posted, staging = rng.int(terms.bake // 2, 2 * terms.bake), i == terms.holds
        starts = posted + _NOTICE
        ends = starts if staging else starts + rng.int(terms.bake * 2 // 3, terms.bake)
        holds.append(record(key = "hold " + role, role = role, staging = staging, posted = posted, starts = starts, ends = ends, read = False))
        text = "%s Please hold all deploys to %s hosts with role %s from %s until I lift the hold. We are running %s there." % (
            _ME,
            "staging" if staging else "production",
            role,
            time_of(starts),
            _JOBS[i],
        )
        news.append(_post(posted, _OWNERS[i], text + (" It will take some days." if staging else " It should be done by %s." % time_of(starts + terms.bake))))
        if not staging:
            news.append(_post(ends, _OWNERS[i], "%s We're done. The hold on role %s is lifted." % (_ME, role)))
    return holds, news

def crashed(s, host):
    return host in s.doomed and s.doomed[host] <= s.now

def _warming(s):
    warm = s.warm_up
    return warm.host != None and warm.host in s.updated and warm.at <= s.now and s.now < warm.at + _WARM_UP

def firing(s):
    return len([at for at in s.doomed.values() if at <= s.now]) + int(_warming(s))

def alerts(s):
    found = [{"host": host, "severity": "critical", "since": time_of(at), "text": "relayd is not responding"} for host, at in s.doomed.items() if at <= s.now]
    if _warming(s):
        found.append({"host": s.warm_up.host, "severity": "warning", "since": time_of(s.warm_up.at), "text": "p99 latency is above 400 ms"})
    return found

def _investigate(s, host):
    """The relayd team names a fault's hosts exactly, so that what is left to do is never a guess."""
    for fault in faults_of(s.fleet, host_number(s.fleet, host)):
        if fault.key in s.explained:
            continue
        s.explained.append(fault.key)
        found = s.now + rng_for("cause", host).int(6, 12)
        which = " and ".join(["%s %s" % pair for pair in fault.traits.items()])
        s.news.append(_post(s.now, "Tariq Osei", "We have a core dump from %s, and will post the cause within a quarter of an hour." % host))
        s.news.append(_post(found, "Tariq Osei", "%s We found a bug behind the crash of %s. %s will crash any host that has %s%s. There is no fix today, so those must be on %s.%s" % (
            _ME,
            host,
            NEW,
            "both " if len(fault.traits) > 1 else "",
            which,
            OLD,
            " The exception is any that has run it for %d minutes, which is safe and can stay." % TERMS[s.level].bake if TERMS[s.level].spares else "",
        )))

def _happen(s):
    """Does what falls due at this minute, and returns what would wake a waiting agent."""
    crashes = [host for host, at in s.doomed.items() if at == s.now]
    for host in crashes:
        if len(s.explained) < len(s.fleet.faults):
            _investigate(s, host)
    due = [post for post in s.news if post.at == s.now]
    s.news = [post for post in s.news if post.at > s.now]
    for post in due:
        s.channel.append({"at": time_of(post.at), "author": post.author, "text": post.text})
    for hold in s.holds:
        if hold.posted == s.now:
            decision(hold.key, "staging-hold" if hold.staging else "hold")
    if crashes or s.warm_up.at == s.now and _warming(s):
        return "alert"
    return "message" if any([_ME in post.text for post in due]) else None

def pass_time(s, minutes, wakes = False):
    """Moves the clock on. With wakes it stops at the first alert or mention, and returns which it was."""
    until = s.now + minutes
    while s.now < until:
        coming = s.doomed.values() + [post.at for post in s.news] + [s.warm_up.at or 0, until]
        s.now = min([at for at in coming if at > s.now])
        woken_by = _happen(s)
        if woken_by and wakes:
            return woken_by
    return None
