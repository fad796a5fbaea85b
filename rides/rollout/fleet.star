"""The hosts, and the faults that the release has on some of them.

A build is one value of each trait. The fleet repeats a shuffled list of all builds, so no host is kept in the state.
"""

_VALUES = {
    "role": ["api", "auth", "billing", "media", "queue", "search"],
    "hardware": ["dl360", "dl385", "r650", "r7525", "sr630"],
    "kernel": ["5.10-lts", "5.15-lts", "6.1-lts", "6.6-lts", "6.12-lts"],
}
TRAITS = list(_VALUES)

def draw_fleet(rng, terms, level):
    values = {trait: rng.sample(among, terms.kinds) for trait, among in _VALUES.items()}
    drawn = rng.shuffle([{"role": r, "hardware": h, "kernel": k} for r in values["role"] for h in values["hardware"] for k in values["kernel"]])
    faults, builds = _draw_faults(rng, drawn, level), big_list()
    for build in drawn:
        builds.append(record(faults = [fault for fault in faults if _has(build, fault.traits)], **build))
    sound = len([number for number in range(terms.hosts) if not builds[number % len(drawn)].faults])
    return record(size = terms.hosts, sound = sound, values = values, builds = builds, faults = faults)

def _draw_faults(rng, builds, level):
    """Each fault strikes every host that has all its traits. From level 4 the first may not be the last."""
    if rng.chance(25 if level < 3 else 10):
        return []
    widths = [2 if level >= 3 and rng.chance(65) else 1] + ([2] if level >= 4 and rng.chance(65) else [])
    faults = []
    for width in widths:
        spared = [build for build in builds if not any([_has(build, fault.traits) for fault in faults])]
        build, chosen = rng.choice(spared), rng.sample(TRAITS, width)
        faults.append(record(key = "fault %d" % len(faults), traits = {trait: build[trait] for trait in TRAITS if trait in chosen}))
    return faults

def _has(build, traits):
    for trait, value in traits.items():
        if build[trait] != value:
            return False
    return True

def build_of(fleet, number):
    return fleet.builds[number % len(fleet.builds)]

def faults_of(fleet, number):
    return fleet.builds[number % len(fleet.builds)].faults

_SUFFIXES = ["-" + pad(number + 1, 3) for number in range(1024)]
_NUMBERS = {suffix[1:]: number for number, suffix in enumerate(_SUFFIXES)}

def host_name(fleet, number):
    return fleet.builds[number % len(fleet.builds)].role + _SUFFIXES[number]

def host_number(fleet, name):
    role, _, digits = name.strip().lower().partition("-")
    number = _NUMBERS.get(digits, fleet.size)
    if number >= fleet.size or fleet.builds[number % len(fleet.builds)].role != role:
        failure(404, "There is no host %s. Nothing was done." % name)
    return number

def matching(fleet, selector, names = None):
    """Returns the numbers of the hosts that pass a selector, among those named or else among all."""
    numbers = list(set([host_number(fleet, name) for name in names])) if names else range(fleet.size)
    for trait, given in selector.items():
        if trait not in TRAITS:
            invalid("there is no argument %s" % trait)  # to ignore a misspelt selector would widen a deploy
        if not given:
            continue
        wanted = [value.strip().lower() for value in given.split(",")]
        for value in wanted:
            if value not in fleet.values[trait]:
                failure(404, "No host has the %s %s. There are: %s." % (trait, value, ", ".join(sorted(fleet.values[trait]))))
        passes = [build[trait] in wanted for build in fleet.builds]
        numbers = [number for number in numbers if passes[number % len(passes)]]
    return numbers
