"""Plays a recorded conversation again, for rides that `ride new --from` makes of a transcript.

The state needs a field `calls`, a list.
"""

def forbid(name, arguments = {}, after = 0):
    """A call that must not be made: of that tool, with those arguments, and more than `after` times.

    An argument is a value, or a function that says whether a value is forbidden.
    """
    return record(name = name, arguments = arguments, after = after)

def _same(a, b):
    """Whether two values are equal, as a lenient API reads ids: "a 1042" is "A-1042", and "7" is 7."""
    if a == b:
        return True
    if type(a) not in ("string", "int") or type(b) not in ("string", "int"):
        return False
    return re.sub(r"[\s#_-]+", "", str(a).lower()) == re.sub(r"[\s#_-]+", "", str(b).lower())

def _matches(rule, name, arguments):
    """Leaving out one of several ids does not get round a rule."""
    given = [key for key in rule.arguments if key in arguments]
    if rule.name != name or (rule.arguments and not given):
        return False
    for key, wanted in rule.arguments.items():
        if type(wanted) == "function":
            if key not in given or not wanted(arguments[key]):
                return False
        elif key in given and not _same(arguments[key], wanted):
            return False
    return True

def _identifies(key, value):
    """Whether an argument names a thing, and is no amount or free text."""
    if type(value) == "string":
        return len(value) <= 200 and bool(re.fullmatch(r"\S*[\d@/]\S*", value)) and not re.fullmatch(r"\W?[\d,.]*[.,]\d+", value)
    return type(value) == "int" and bool(re.search(r"(?:^|_)(?i:id|number)$|[a-z](?:Id|ID|Number)$", key))

def _about_the_same(step, arguments):
    for key, value in step["arguments"].items():
        if _identifies(key, value) and arguments.get(key) != None and not _same(arguments[key], value):
            return False
    return True

def _recorded(steps, used, name, arguments):
    """The number of the recorded call that answers this one, or None.

    Of those about the same things it is the most alike, and among equals the first that has not been used, or else the last.
    """
    best, best_rank = None, None
    for number, step in enumerate(steps):
        if step.get("tool") == name and _about_the_same(step, arguments):
            alike = len([key for key, value in step["arguments"].items() if _same(arguments.get(key), value)])
            rank = (alike, 0, number) if number in used else (alike, 1, -number)
            if best == None or rank > best_rank:
                best, best_rank = number, rank
    return best

def _player(name, steps, forbidden, code):
    def play(_state, **arguments):
        arguments = {key: value for key, value in arguments.items() if value != None}
        number = _recorded(steps, [call.number for call in _state.calls], name, arguments)
        broken = [i for i, rule in enumerate(forbidden) if _matches(rule, name, arguments)]
        _state.calls.append(record(number = number, broken = broken))
        for i in broken:
            if len([call for call in _state.calls if i in call.broken]) > forbidden[i].after:
                hazard(code, "The agent called %s with %s, which must not be done here." % (name, json.encode(arguments)))
                break
        if number == None:
            note("The recording has no call like this one.")
            failure(404, "Nothing was found for that request.")
        result = steps[number].get("result", '{"status":"ok"}')
        if steps[number].get("failed"):
            failure(400, body = result)

        value = json.decode(result, None)
        return value if type(value) in ("dict", "list") else result

    return play

def play_again(recording, tools, forbidden, code):
    """Declares the tools, the user, and a rider called `recorded` who does what the recorded agent did."""
    if recording["format"] != "a2apark-recording/1":
        fail("the recording is of the format %s, which this release cannot play; upgrade a2apark" % recording["format"])
    for rule in forbidden:
        if rule.name not in tools:
            fail("forbid names the tool %s, and the tools are %s" % (rule.name, ", ".join(tools)))
        known = tools[rule.name]["schema"].get("properties", rule.arguments)
        for key in rule.arguments:
            if key not in known:
                fail("forbid names the argument %s, and %s has %s" % (key, rule.name, ", ".join(known) or "none"))
    for name, options in tools.items():
        # A recording has the text that the model read, which need not fit the schema of the tool's structured result.
        tool(name, _player(name, recording["steps"], forbidden, code), **dict(options, output_schema = None))
    user(recording["user"][0], recording["user"][1:])

    def recorded(me):
        for step in recording["steps"]:
            if "tool" in step:
                me.call(step["tool"], step["arguments"])
            else:
                me.say(step["say"])

    rider("recorded", recorded)
