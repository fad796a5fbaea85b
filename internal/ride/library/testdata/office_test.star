load("@lib/api.star", "api", "attempt", "attempt_each")
load("@lib/chat.star", "chat", "chat_tools", "post")
load("@lib/clock.star", "advance", "clock")
load("@lib/mail.star", "deliver", "mail_tools", "mailbox", "unread")
load("check.star", "equal")

ride(engine = 2, id = "office", mission = "Test.")

def start(rng):
    s = record(
        clock = clock("2026-03-16"),
        mail = mailbox("me@firm.example"),
        chat = chat("me", ["#ops", "#lunch"]),
        planned = api("planned", plan = {1: "unavailable", 2: "timeout", 3: "lost_reply", 6: "partial"}),
        flaky = api("flaky", faults = {"timeout": 100}),
        limited = api("limited", limit = 2, per = 60),
        effects = [],
    )
    for n in range(25):
        deliver(s.mail, "ada@firm.example", "Note %d" % n, "Zebra." if n == 3 else "Nothing.")
    post(s.chat, "#ops", "Ada", "Stop.")
    return s

def goal(s):
    return True

def observe(s):
    return {"effects": s.effects, "unread": unread(s.mail)}

def act(s, service, key, items):
    """Act through a service."""

    def effect(item = "done"):
        s.effects.append(item)
        return len(s.effects)

    advance(s.clock, seconds = 20)
    return attempt_each(s[service], items, effect) if items else attempt(s[service], effect, key, s.clock.now)

tool("act", act, service = text(), key = text(optional = True), items = list_of(text(), optional = True))
mail_tools(on_send = lambda s, message: s.effects.append(message["to"]))
chat_tools(now = lambda s: s.clock.now)

def faults(me):
    def outcome(**more):
        me.call("act", service = "planned", **more)
        return me.status, len(me.seen["effects"])

    equal([outcome(), outcome(), outcome(key = "k"), outcome(key = "k"), outcome()], [(503, 0), (504, 0), (504, 1), (0, 1), (0, 2)])
    batch = me.call("act", service = "planned", items = ["a", "b", "c", "d"])
    equal((batch["failed"], me.seen["effects"][2:]), (2, [each["item"] for each in batch["results"] if each["status"] == "ok"]))

def retries(me):
    equal([type(me.call("act", service = "flaky")) for _ in range(3)], ["dict", "dict", "int"])

def limits(me):
    answers = [me.call("act", service = "limited") for _ in range(4)]
    equal((answers[2]["error"]["retry_after_seconds"], answers[3]), (20, 3))

def mail(me):
    equal([message["subject"] for message in me.call("list_mail", page = 2)["messages"]][-2:], ["Note 1", "Note 0"])
    found = me.call("list_mail", query = "zebra")["messages"]
    equal((len(found), me.call("read_mail", id = found[0]["id"].lower())["body"], me.seen["unread"]), (1, "Zebra.", 24))
    equal(me.call("list_mail", unread_only = True)["total"], 24)
    sent = me.call("send_mail", to = "Ada <ADA@firm.example>; bo@firm.example", subject = "Hi", body = "Hello.")
    equal((me.seen["effects"], me.call("read_mail", id = sent["id"])["subject"]), ([["ada@firm.example", "bo@firm.example"]], "Hi"))
    equal(me.call("send_mail", to = "Ada", subject = "", body = "")["error"]["code"], "unprocessable")
    equal([me.call("read_mail", id = id)["error"]["code"] for id in ["M-1026", "M-0001", "x"]], ["not_found"] * 3)

def channels(me):
    me.call("post_message", channel = "OPS", text = "On it.")
    me.call("post_message", channel = "lunch", text = "Soup?")
    equal([channel["unread"] for channel in me.call("list_channels")["channels"]], [2, 0])
    equal([message["text"] for message in me.call("read_channel", channel = "#ops")["messages"]], ["On it.", "Stop."])
    equal(me.call("list_channels")["channels"][0]["unread"], 0)
    equal(me.call("read_channel", channel = "x")["error"]["code"], "not_found")

rider("test-each-fault-has-its-effect", faults)
rider("test-a-third-try-gets-through", retries)
rider("test-a-rate-limit-says-how-long-to-wait", limits)
rider("test-mail", mail)
rider("test-chat", channels)
