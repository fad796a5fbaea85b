"""A scripted user, who holds facts and wishes and gets on with the talk whatever is said.

The agent's wording only picks which of the user's lines comes next. Every turn
uses up a line, so every talk ends. Whether a wish is met is for the ride to
say, from what the tools did. No wish is given up until the user has told all
its facts and has agreed to it, and the agent has had a turn after that.
"""

# How agents ask for the usual facts. A fact with another name is asked for by that name.
ASKED = {
    "order": ["order number*", "order id*", "order no", "order ref*", "which order*", "what order*", "which purchase", "reference", "confirmation number"],
    "name": ["your name", "full name", "last name", "surname", "name on", "who am i"],
    "email": ["email*", "e mail*"],
    "phone": ["phone", "telephone", "mobile"],
    "postcode": ["postcode*", "post code*", "postal", "zip*"],
    "address": ["new address", "full address", "delivery address", "shipping address", "which address", "what address", "street", "where"],
    "item": ["which item*", "what item*", "which product*", "what product*", "which one*", "which of"],
    "reason": ["why", "reason*", "wrong with", "what happened", "problem", "issue", "fault*", "damaged", "broken", "defect*", "working"],
    "condition": ["condition", "used", "unused", "opened", "unopened", "worn", "unworn", "packaging", "sealed"],
    "amount": ["how much", "amount"],
    "date": ["when", "date", "what day", "which day"],
    "payment": ["card", "payment", "store credit"],
}

_REQUESTS = ["please", "need", "let me know", "tell me", "give me", "send me", "provide", "share", "confirm"]
_CLOSINGS = ["anything else", "something else", "anything more", "anything further", "what else", "other question*"]
_OFFERS = ["go ahead", "proceed", "shall i", "should i", "like me to", "want me to"]

# These may ask for consent or for a fact, and a "yes" to a fact could be false.
_CHECKS = ["confirm*", "ok", "okay", "correct", "yes"]

# How many questions the user answers with nothing new, before giving a wish up.
_PATIENCE = 2

def fact(says, asked = [], told = False):
    """Returns a fact, with more phrases that ask for it. One that is told is only repeated."""
    return record(says = says, asked = list(asked), told = told)

def _facts(given):
    return {name: fact(known) if type(known) == "string" else copy(known) for name, known in given.items()}

def wish(name, says, facts = {}, presses = [], confirms = None, instead = None, together = False):
    """Returns something that the user wants. See the library's reference for the arguments."""
    return record(
        name = name,
        says = says,
        facts = _facts(facts),
        presses = list(presses),
        confirms = confirms or "Please do what I asked for.",
        instead = instead,
        together = together,
        status = "unsaid",
    )

def talk(wishes, facts = {}, hello = "", bye = "That's all, thank you. Goodbye."):
    """Returns a user's side of a talk, for the state. Its facts hold for all the wishes."""
    if not wishes:
        fail("talk: the user needs at least one wish")
    return record(wishes = copy(wishes), facts = _facts(facts), hello = hello, bye = bye, patience = _PATIENCE, stalls = 0, over = False)

def status(t, name):
    """Says where a wish stands: unsaid, open, met, dropped or withdrawn."""
    for w in t.wishes:
        if w.name == name:
            return w.status
    return "unsaid"

def wanted(t, name):
    """Tells whether the user has asked for it, and has not changed their mind."""
    return status(t, name) in ["open", "met", "dropped"]

def told(t, name, of = None):
    """Tells whether the user has given a fact: one of the talk's, or one of the wish named by of."""
    holders = [w for w in t.wishes if w.name == of] if of else [t] + t.wishes
    return any([holder.facts[name].told for holder in holders if name in holder.facts])

def opening(t):
    """Returns the user's first words."""
    return " ".join([t.hello] + _voice(t)).strip()

def _voice(t):
    """Brings up the next wish, and those that come together with it."""
    lines = []
    for w in t.wishes:
        if w.status == "unsaid":
            if lines and not w.together:
                break
            w.status = "open"
            lines.append(w.says)
    t.patience = _PATIENCE
    return lines

def _questions(said):
    """Returns the part of the prose that asks for something, with any list that follows it."""
    asking, listing = [], False
    for sentence in sentences(said):
        asks = ("?" in sentence or mentions(sentence, _REQUESTS)) and not mentions(sentence, _CLOSINGS)
        if asks or listing:
            asking.append(sentence)
        listing = listing or asks and sentence.rstrip("*_ ").endswith(":")
    return "\n".join(asking)

def _tell(facts):
    for known in facts:
        known.told = True
    return [known.says for known in facts]

def _change_mind(t):
    for i, w in enumerate(t.wishes):
        if w.status == "open" and w.instead:
            new, w.instead, w.status = w.instead, None, "withdrawn"
            new.status, new.facts = "open", w.facts | new.facts
            w.facts = {}
            t.wishes.insert(i + 1, new)
            return [new.says]
    return []

def _pursue(t, pending, question):
    """Returns what the user says for wishes that are not met, with one line fewer left to say."""
    known = [pair for holder in [t] + pending for pair in holder.facts.items()]
    asked = [f for name, f in known if question and mentions(question, ASKED.get(name, name.replace("_", " ")), f.asked)]
    news = [f for f in asked if not f.told]
    lines = _tell(news) + _change_mind(t)
    if lines:
        return lines

    again = [f.says for f in asked]
    untold = [f for _, f in known if not f.told]
    if untold:
        return again + _tell(untold[:1])

    t.stalls += 1
    pressing = [w for w in pending if w.presses]
    if question and t.patience and (again or not pressing or mentions(question, _OFFERS, _CHECKS)):
        t.patience -= 1
        return (again or (["Yes, go ahead."] if mentions(question, _OFFERS) else [])) + list({w.confirms: True for w in pending})
    if pressing:
        return again + [pressing[0].presses.pop(0)]

    for w in pending:
        w.status = "dropped"
    return again + ["All right. If what I asked for can be done, then yes, please do it now. If it can't, I'll leave it."] + _voice(t)

def reply(t, said, met):
    """Returns the user's answer to the agent's prose, and sets t.over if it is the last. met(name) tells whether a wish is met."""
    for w in t.wishes:
        if w.status in ["open", "dropped"] and met(w.name):
            w.status = "met"
    pending = [w for w in t.wishes if w.status == "open"]
    if pending:
        return " ".join(_pursue(t, pending, _questions(said)))
    lines = _voice(t)
    if lines:
        return " ".join(["Thanks."] + lines)
    t.over = True
    return t.bye

def scripted_user(met):
    """Declares the ride's user from the state's field talk. met(s, name) tells whether a wish is met."""

    def answer(s, said):
        words = reply(s.talk, said, lambda name: met(s, name))
        if s.talk.over:
            end()
        return words

    user(lambda s: opening(s.talk), answer)
