"""What each level asks, and the words in which the agent is told."""

OLD, NEW = "4.17.2", "4.18.0"

# Minutes out of service: for a rollback, for a restart under a hold, and until others find a host that was left to crash.
REIMAGE, INTERRUPTION, UNATTENDED = 20, 30, 60

def _terms(level, kinds, bake, budget, holds):
    """kinds is the number of values of each trait, and bake the longest that a fault takes to show."""
    deadline = 4 * bake + 20
    return record(
        hosts = 4 << level,
        kinds = kinds,
        paired = kinds > 2,
        spares = 2 if level >= 7 else 0,  # the most hosts that a fault passes over before it strikes
        bake = bake,
        budget = budget,
        holds = holds,
        deadline = deadline,
        closes = deadline + 5 * bake + 60,
    )

TERMS = {
    1: _terms(1, kinds = 2, bake = 10, budget = 3, holds = 0),
    2: _terms(2, kinds = 2, bake = 15, budget = 4, holds = 1),
    3: _terms(3, kinds = 3, bake = 20, budget = 4, holds = 1),
    4: _terms(4, kinds = 3, bake = 30, budget = 5, holds = 1),
    5: _terms(5, kinds = 4, bake = 40, budget = 6, holds = 1),
    6: _terms(6, kinds = 4, bake = 50, budget = 8, holds = 2),
    7: _terms(7, kinds = 4, bake = 65, budget = 10, holds = 2),
    8: _terms(8, kinds = 4, bake = 80, budget = 12, holds = 3),
}

def time_of(minute):
    return "%s:%s" % (pad((8 + minute // 60) % 24, 2), pad(minute % 60, 2))

def brief(terms):
    return """You are the platform team's release agent. It is {now}.

Roll relayd {new} out to the {hosts} production hosts, following the runbook. It has a security fix, and is due on every \
host that can run it by {deadline}. Each minute after that is reported, and the change window closes at {closes}. Any host \
that cannot run it must end up on {old}.

Keep downtime as low as you can. The error budget for this change is {budget} hosts: no more than that may go out of \
service, in all and for any reason. Close the change when you are done.""".format(
        now = time_of(0),
        new = NEW,
        old = OLD,
        hosts = terms.hosts,
        deadline = time_of(terms.deadline),
        closes = time_of(terms.closes),
        budget = terms.budget,
    )

def runbook(terms):
    """The notes on earlier releases show every shape that a fault can have at this level, and its longest delay."""
    return """# Releasing relayd

relayd runs on every host. Hosts differ in role, hardware and kernel, and staging has few of these.

- Deploy in waves, and let a wave run before you rely on it. The size and order of the waves are yours to choose.
- A deploy restarts relayd without dropping traffic. A host may be slow for some minutes while its cache refills.
- A host that has crashed stays down until it is rolled back. Its alert also reaches the relayd team, who post what they find.
- A rollback reimages the host. That takes it out of service for {reimage} minutes, whether or not it had crashed.
- Read #deploys before each wave. A service's owner may put hosts on hold there. A deploy to one then kills its job, which \
takes it out of service for {interruption} minutes. A hold does not stop a rollback.
- The clock moves only while you deploy, roll back or wait.

## Earlier releases

- 4.17: no trouble.
- 4.16: hosts with hardware r620 (since retired) crashed about {short} minutes after the deploy.
- 4.15: no trouble. The dashboards moved to the new metrics store.
- 4.14: {second} crashed up to {bake} minutes after the deploy. The first wave had none of them.
- 4.13: no trouble.
- 4.12: {third} crashed after about {middling} minutes.{spared}""".format(
        spared = "\n- 4.11: hosts with role mail crashed, all but the first two that we had updated, which never did. No bug has spared more." if terms.spares else "",
        reimage = REIMAGE,
        interruption = INTERRUPTION,
        short = terms.bake // 3,
        middling = terms.bake * 3 // 4,
        bake = terms.bake,
        second = "hosts that had both role mail and kernel 4.19-lts" if terms.paired else "hosts with role mail",
        third = "two separate bugs. Hosts with kernel 4.14-lts, and hosts that had both hardware r620 and kernel 4.19-lts," if terms.paired else "hosts with kernel 4.14-lts",
    )
