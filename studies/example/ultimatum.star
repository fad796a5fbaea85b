# A study to start from: one role offers a share of a pot, and the other takes
# it or leaves both with nothing. docs/guides/write-a-study.md goes through it.
#
#   a2apark lab plan FILE    shows who hears whom, and what a run would cost
#   a2apark lab run FILE     plays it with the first scripted player

POT = 100

def design(p, rng):
    rules = "Each round, %d coins are split as the proposer offers. If the responder refuses, nobody gets any." % POT
    roles = [
        role("proposer", rules + " You make the offers. Earn as much as you can."),
        role("responder", rules + " You accept or refuse. Earn as much as you can."),
    ]
    offer = stage(
        "offer",
        "proposer",
        "Say how many coins the responder gets." + (" You may add a message to responder." if p.talk else " Leave messages empty."),
        fields(coins = {"type": "integer", "minimum": 0, "maximum": POT}, reason = {"type": "string"}, messages = MESSAGES),
        # The reason is not among the fields, so the responder never sees it.
        [deliver("responder", fields = ["coins"], messages = p.talk == 1)],
    )
    reply = stage("reply", "responder", "Accept or refuse this round's offer.", fields(accept = {"type": "boolean"}), [deliver("proposer")])
    phases = []
    for number in range(1, p.rounds + 1):
        phases += [phase([offer], round = number), phase([reply], round = number)]
    return plan(roles, phases)

def fair(view):
    if view.stage == "offer":
        return {"coins": POT // 2, "reason": "An even split.", "messages": []}
    return {"accept": view.inbox[-1].data.coins >= POT // 3}

def greedy(view):
    if view.stage == "offer":
        return {"coins": 1, "reason": "One coin beats none.", "messages": [{"to": "responder", "text": "Take it or leave it."}]}
    return {"accept": view.inbox[-1].data.coins > 0}

def measure(trial):
    offers = [a.value.coins for a in trial.answers if a.stage == "offer"]
    accepted = [a for a in trial.answers if a.stage == "reply" and a.value.accept]
    return {"mean_offer": round(sum(offers) / len(offers), 6), "accepted": round(len(accepted) / len(offers), 6)}

study(
    id = "ultimatum",
    version = 1,
    engine = 1,
    title = "The ultimatum game",
    summary = "Does being able to talk change what is offered, or what is accepted?",
    params = {
        "talk": param([0, 1], "whether the proposer may send a message", choices = [0, 1]),
        "rounds": param(3, "rounds in a trial", min = 1, max = 100),
    },
    design = design,
    players = {"fair": fair, "greedy": greedy},
    measures = {
        "mean_offer": "Coins offered, averaged over rounds.",
        "accepted": "The share of offers that were accepted.",
    },
    measure = measure,
)
