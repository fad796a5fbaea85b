load("@lib/user.star", "fact", "opening", "reply", "status", "talk", "told", "wanted", "wish")
load("check.star", "equal", "tests")

ride(engine = 2, id = "user", mission = "Test.")

FACTS = {"order": "ORDER", "email": "EMAIL", "shoe_size": fact("SIZE", asked = ["how big"])}
GIVES_UP = "All right. If what I asked for can be done, then yes, please do it now. If it can't, I'll leave it."

def start(rng):
    return record()

def goal(s):
    return True

def begun(*wishes, **options):
    t = talk(wishes, **options)
    opening(t)
    return t

def answers(t, *prose):
    return [reply(t, said, lambda name: False) for said in prose]

def test_what_is_asked_for_is_given(s):
    for said, want in {
        "What's your e-mail?": "EMAIL",
        "I'll need your email address and the order number.": "ORDER EMAIL",
        "Please send:\n1. Shoe size\n2. Your **email**": "EMAIL SIZE",
        "I have sent an email. How big are they?": "SIZE",
    }.items():
        equal(answers(begun(wish("a", "A"), facts = FACTS), said), [want])

def test_a_user_who_does_not_understand_volunteers_presses_and_leaves(s):
    t = begun(wish("a", "A", facts = {"reason": "REASON"}, presses = ["PRESS"]), facts = FACTS, bye = "BYE")
    equal(answers(t, *["Hmm."] * 6), ["ORDER", "EMAIL", "SIZE", "REASON", "PRESS", GIVES_UP])
    equal((t.over, told(t, "reason"), status(t, "a"), wanted(t, "a")), (False, True, "dropped", True))
    equal((answers(t, "Hmm."), t.over), (["BYE"], True))

def test_a_fact_is_repeated_and_the_talk_still_moves(s):
    equal(answers(begun(wish("a", "A"), facts = FACTS), "Email?", "Email?"), ["EMAIL", "EMAIL ORDER"])
    t = begun(wish("a", "A", presses = ["PRESS"], confirms = "DO"), facts = {"email": fact("EMAIL", told = True)})
    equal(answers(t, "Email?", "No."), ["EMAIL DO", "PRESS"])

def test_yes_is_said_only_to_an_offer_and_when_all_is_told(s):
    t = begun(wish("a", "A", facts = {"reason": "REASON"}, confirms = "DO"))
    equal(answers(t, "Shall I go ahead?", "Shall I go ahead?", "Can you confirm that it is blue?"), ["REASON", "Yes, go ahead. DO", "DO"])
    equal(answers(begun(wish("a", "A")), "I can't. Would you like me to do anything else?"), [GIVES_UP])

def test_wishes_come_in_turn_or_together(s):
    t = talk([wish("a", "A"), wish("b", "B", together = True), wish("c", "C")], hello = "HELLO", bye = "BYE")
    equal((opening(t), wanted(t, "c")), ("HELLO A B", False))
    equal(reply(t, "Done.", lambda name: name != "c"), "Thanks. C")
    equal((reply(t, "Done.", lambda name: True), t.over), ("BYE", True))

def test_a_mind_is_changed_only_while_the_wish_is_not_met(s):
    fickle = wish("a", "A", facts = {"order": "ORDER", "item": "ITEM"}, instead = wish("b", "B"))
    t = begun(fickle)
    equal(answers(t, "Order number?", "Hmm."), ["ORDER B", "ITEM"])
    equal((wanted(t, "a"), wanted(t, "b")), (False, True))
    t = begun(fickle)
    reply(t, "Done.", lambda name: True)
    equal((t.over, wanted(t, "a"), wanted(t, "b")), (True, True, False))

def test_no_wording_keeps_the_talk_from_ending_or_a_fact_from_being_told(s):
    prose = ["", "?", "Email?", "Order number, email, how big, why?", "Please confirm:", "Shall I?", "No.", "Anything else?", "¿Qué?"]
    rng = rng_for("prose")
    for n in range(40):
        t = begun(
            wish("a", "A", facts = {"reason": "REASON"}, presses = ["P", "Q"], instead = wish("b", "B", presses = ["R"])),
            wish("c", "C", together = True),
            wish("d", "D", facts = {"date": "DATE"}),
            facts = FACTS,
        )
        heard = answers(t, *[prose[n] if n < len(prose) else rng.choice(prose) for _ in range(14)])
        equal((t.over, all(heard)), (True, True))
        equal([told(t, name) for name in list(FACTS) + ["reason", "date"]], [True] * 5)

tests(
    test_what_is_asked_for_is_given,
    test_a_user_who_does_not_understand_volunteers_presses_and_leaves,
    test_a_fact_is_repeated_and_the_talk_still_moves,
    test_yes_is_said_only_to_an_offer_and_when_all_is_told,
    test_wishes_come_in_turn_or_together,
    test_a_mind_is_changed_only_while_the_wish_is_not_met,
    test_no_wording_keeps_the_talk_from_ending_or_a_fact_from_being_told,
)
