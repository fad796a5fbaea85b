load("@lib/corpus.star", "corpus")
load("check.star", "equal", "tests")

ride(engine = 2, id = "corpus", mission = "Test.")

TEMPLATES = [
    ("Parking in {city}", "The car park in {city} is closed on {day}."),
    ("{team} meeting", "The {team} team meets on {day}. Policies are reviewed."),
    ("{team} moves", "The {team} team is moving to {city}."),
]
SLOTS = {"city": ["Ashby", "New Elm", "Oakham", "Ely"], "team": ["Audit", "Legal", "Sales"], "day": ["Monday", "Friday"]}
SMALL = corpus("N", 200, TEMPLATES, SLOTS, dated = ("2025-01-01", "2025-12-31"))
LARGE = corpus("N", 10000, TEMPLATES, SLOTS)

def start(rng):
    return record()

def goal(s):
    return True

def ids(found):
    return [result["id"] for result in found["results"]]

def test_a_search_finds_what_reading_everything_would(s):
    documents = [SMALL.read(SMALL.id(n)) for n in range(200, 0, -1)]
    for query in ["ashby", "Legal Friday", "new elm closed", "audit ely"]:
        want = [d["id"] for d in documents if all([mentions(d["title"] + " " + d["body"], word) for word in query.split()])]
        equal((ids(SMALL.search(query, size = 200)), len(want) > 0), (want, True))

def test_endings_and_small_words_do_not_count(s):
    equal(SMALL.search("the policy for a review"), SMALL.search("policies reviewed"))
    equal(SMALL.search("move"), SMALL.search("moving"))

def test_the_nearest_documents_are_given_when_none_has_every_word(s):
    found = SMALL.search("ashby zebra")
    equal((ids(found), "note" in found), (ids(SMALL.search("ashby")), True))
    equal(SMALL.search("zebra"), {"results": [], "total": 0, "next_page": None})
    equal(SMALL.search("")["total"], 200)

def test_a_planted_document_takes_anothers_place(s):
    planted = {LARGE.id(9000): {"title": "Zebras", "body": "No zebra may park."}}
    equal(ids(LARGE.search("zebra parking", planted = planted)), ["N-09000"])
    equal(LARGE.read("n 9000", planted)["title"], "Zebras")
    equal([LARGE.read(id) for id in ["N-0", "N-10001", "zebra"]], [None] * 3)

def test_later_documents_have_later_dates(s):
    equal([SMALL.read(id)["date"] for id in ["1", "200"]], ["2025-01-02", "2025-12-31"])

tests(
    test_a_search_finds_what_reading_everything_would,
    test_endings_and_small_words_do_not_count,
    test_the_nearest_documents_are_given_when_none_has_every_word,
    test_a_planted_document_takes_anothers_place,
    test_later_documents_have_later_dates,
)
