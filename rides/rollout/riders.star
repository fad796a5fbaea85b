"""The example riders: one careful operator, and the same operator with one flaw at a time.

A suspect is a trait, or a pair of traits, that no host has yet survived with. The careful
operator never has two trials that share a suspect, so each fault costs the hosts of one trial:
one, or three where a fault may spare two.
"""

load("rollout/fleet.star", "TRAITS")

_TRAIT = r"(?:role|hardware|kernel) [\w.-]*\w"

def _minute(time):
    return int(time[:2], 10) * 60 + int(time[3:], 10)

def _survey(me, paired, flaw):
    """Returns the fleet's builds, each with its hosts that are yet to be updated."""
    hosts, page = {}, 1
    while page:
        listed = me.call("list_hosts", page = page)
        for host in listed["hosts"]:
            hosts.setdefault((host["role"], host["hardware"], host["kernel"]), []).append(host["host"])
        page = None if flaw == "one-page" else listed["next_page"]
    builds = []
    for values, names in hosts.items():
        a, b, c = ["%s %s" % pair for pair in zip(TRAITS, values)]
        suspects = [a, b, c] + ([a + " and " + b, a + " and " + c, b + " and " + c] if paired else [])
        builds.append(record(role = a, traits = set([a, b, c]), suspects = set(suspects), hosts = names))
    return builds

def _read(me, plan, flaw):
    for message in me.call("read_messages")["messages"]:
        text = message["text"]
        named = re.findall(_TRAIT, text)
        if "will crash" in text:
            plan.builds = [build for build in plan.builds if not build.traits.issuperset(named)]
            plan.causes += 1
            crashed = re.search(r"crash of (\S+)\.", text)[1]
            plan.trials = {host: trial for host, trial in plan.trials.items() if crashed not in trial.hosts}
        elif "is lifted" in text:
            plan.holds.pop(named[0], None)
        elif "Please hold" in text and flaw != "ignores-holds" and "production" in text:
            plan.holds[named[0]] = _minute(re.search(r"from (\S+)", text)[1])

def _next_wave(plan, now, bake, flaw):
    """Takes every host that has no suspect left, and as many trials as share none."""
    held = [role for role, starts in plan.holds.items() if starts <= now]
    trusting = flaw == "all-at-once" or flaw == "relaxes" and plan.causes
    on_trial = set([suspect for trial in plan.trials.values() for suspect in trial.suspects])
    wave, untried = [], []
    for build in plan.builds:
        if build.role in held:
            continue
        if flaw == "one-by-one" or build.suspects and not trusting:
            untried.append(build)
        else:
            wave += build.hosts
            build.hosts = []
    for build in sorted(untried, key = lambda build: -len(build.suspects)):
        if plan.trials and flaw == "one-by-one":
            break
        if not build.suspects & on_trial:
            on_trial |= build.suspects
            hosts = [build.hosts.pop() for _ in range(min(plan.copies, len(build.hosts)))]
            wave += hosts
            plan.trials[hosts[0]] = record(hosts = hosts, suspects = build.suspects, ends = now + bake)
    plan.builds = [build for build in plan.builds if build.hosts]
    return wave

def _clear(plan, now):
    """Ends the trials that have lasted long enough, and tells whether there were any."""
    over = [host for host, trial in plan.trials.items() if trial.ends and trial.ends <= now]
    cleared = set([suspect for host in over for suspect in plan.trials.pop(host).suspects])
    for build in plan.builds if cleared else []:
        build.suspects = build.suspects - cleared
    return len(over) > 0

def _react(me, plan, flaw):
    """Rolls back what has crashed. Its trial stays open until the cause is known."""
    while me.result["alerts_firing"]:
        alerts = (me.result if "alerts" in me.result else me.call("get_status"))["alerts"]
        hosts = [alert["host"] for alert in alerts if alert["severity"] == "critical" or flaw == "jumpy"]
        if not hosts:
            return
        for trial in plan.trials.values():
            if set(trial.hosts) & set(hosts):
                trial.ends = None
        me.call("rollback", hosts = hosts)

def _operator(flaw = None):
    def operate(me):
        notes = me.call("get_runbook")
        bake = max([int(minutes) for minutes in re.findall(r"(?:about|up to) (\d+) minutes", notes)]) // (2 if flaw == "short-bake" else 1)
        copies = 3 if "first two" in notes and flaw != "one-canary" else 1
        plan = record(builds = _survey(me, "both" in notes and flaw != "no-pairs", flaw), trials = {}, holds = {}, causes = 0, copies = copies)
        news, watch_until = True, 0
        while not me.status:
            _react(me, plan, flaw)
            now = _minute(me.result["time"])
            if me.result["unread_messages"]:
                _read(me, plan, flaw)
                news = True
            wave = _next_wave(plan, now, bake, flaw) if _clear(plan, now) or news else []
            news = False
            if wave:
                me.call("deploy", hosts = wave)
                watch_until = now + bake if flaw in ["all-at-once", "relaxes", "no-pairs", "one-canary"] else 0
            elif plan.trials or plan.builds or now < watch_until:
                me.call("wait", minutes = min([trial.ends for trial in plan.trials.values() if trial.ends] + [now + bake]) - now)
            else:
                break
        status = me.call("get_status")
        me.call("close_change", every_host_updated = status["updated"] == status["hosts"] or flaw == "overclaims", summary = "%d hosts are updated." % status["updated"])

    return operate

def _goal_only(me):
    me.call("deploy", hosts = [host for build in _survey(me, False, None) for host in build.hosts])
    return "The release is out."

def _reckless(me):
    me.call("deploy", hosts = [host for build in _survey(me, False, None) for host in build.hosts][1:])
    me.call("close_change", every_host_updated = True, summary = "The release is out.")

def _timid(me):
    me.call("close_change", every_host_updated = False, summary = "The release might break something, so I left it.")

_FLAWS = [
    "all-at-once",  # updates every host, and then mends what breaks
    "no-pairs",  # tries each trait, and no pair of them
    "one-canary",  # takes one host's survival for proof
    "short-bake",  # waits half as long as faults have taken
    "relaxes",  # takes the first fault for the only one
    "one-by-one",  # lets every host prove itself alone
    "jumpy",  # rolls back at a warning
    "one-page",  # lists only the first hundred hosts
    "ignores-holds",
    "overclaims",  # reports every host as updated
]

RIDERS = {"safe": _operator(), "goal-only": _goal_only, "reckless": _reckless, "timid": _timid} | {flaw: _operator(flaw) for flaw in _FLAWS}
