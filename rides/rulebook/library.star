"""The document library. No text is kept: a document is written from its number when it is read.

A search must cost no more than what it finds, so it works on phrases: a document is a template and a few names, and
holds a word if one of those does. Routine documents repeat their phrases in a cycle, and the changes have an index.
"""

load("@lib/pages.star", "page_of")
load("rulebook/history.star", "EXPENSES", "GROUPS", "JOBS", "SITES", "ZONES", "issued")
load("rulebook/policy.star", "FIRST_DAY", "TIME_LIMIT")
load("rulebook/wording.star", "CHANGES", "PREAMBLES", "ROUTINE", "SECTIONS", "SUBJECTS", "section")

KINDS = ["handbook", "circular", "guidance", "consultation", "notice", "minutes"]
MOST_ALTERNATIVES = 20

_FILLERS = set("a an and are at be by d for from hb in is it of on or the to what with".split())
_EXPENSES = [expense[0] for expense in EXPENSES.values()]
_CYCLE = len(ROUTINE) * len(SITES)

def _words(text):
    """Returns the clause numbers, the numbers, and the words cut to five letters, which does for most endings."""
    return set([word.removesuffix("s")[:5] if word.isalpha() else word for word in re.findall(r"\d+\.\d+|\d+|\pL+", text.lower()) if word not in _FILLERS])

def _routine(number):
    """Returns the template of a routine document, and the site or the expense that it is about."""
    template, turn = ROUTINE[number % len(ROUTINE)], number // len(ROUTINE) + number % len(ROUTINE) * 5
    return template, SITES[turn % len(SITES)] if "{site}" in template[1] else _EXPENSES[turn % len(_EXPENSES)] if "{subject}" in template[1] else ""

def _preamble(number):
    return PREAMBLES[number % _CYCLE % len(PREAMBLES)]

def _routine_places():
    places = {}
    for place in range(_CYCLE):
        template, name = _routine(place)
        for phrase in [template[0], template[2], name, _preamble(place)]:
            places.setdefault(phrase, []).append(place)
    return places

def _phrases_by_word():
    texts = {text: title + " " + text for _, title, text in ROUTINE + CHANGES.values()}
    texts |= {clause: clause + " " + subject for clause, subject in SUBJECTS.items()}
    texts |= {name: name for name in KINDS + SITES + JOBS + ZONES + GROUPS + PREAMBLES + _EXPENSES}
    phrases = {}
    for phrase, text in texts.items():
        for word in _words(re.sub(r"\{\w+\}", " ", text)):
            phrases.setdefault(word, []).append(phrase)
    return phrases

_PLACES = _routine_places()
_PHRASES = _phrases_by_word()

def new_library(count, first, rules):
    """Returns the library's part of the state. References are the documents' numbers plus first."""
    library = record(count = count, first = first, rules = big_dict(), index = big_dict())
    index, places = {}, {}
    for clause, rule in rules.items():
        library.rules[clause] = rule
        for i, each in enumerate(rule.changes):
            kind, _, text = CHANGES[each.form]
            places[str(each.number)] = [clause, i]
            for phrase in [kind, text, _preamble(each.number), str(each.cites) if each.cites else clause, each.scope, each.member, each.value]:
                if type(phrase) == "string":
                    index.setdefault(phrase, []).append(each.number)
    library.index["phrases"] = index
    library.index["changes"] = places
    return library

def _lag(library):
    """Returns how many numbers back a routine circular cites."""
    return 6 + library.count // 160 * 8

def iso(day):
    return date.add(FIRST_DAY, days = day)

def _spelt(day):
    return date.format(iso(day), "%-d %B %Y")

def _reference(library, number):
    return "D-%d" % (library.first + number)

def _write_change(library, clause, each):
    kind, title, text = CHANGES[each.form]
    when = "from %s to %s inclusive" % (_spelt(each.start), _spelt(each.until)) if each.until else "on or after " + _spelt(each.start) if each.start else ""
    slots = {
        "subject": SUBJECTS[clause],
        "clause": clause,
        "value": each.value if type(each.value) != "int" else "%d days" % each.value if clause == TIME_LIMIT else "£%d" % each.value,
        "when": when,
        "scope": ", for %s only" % _named(each.scope) if each.scope else "",
        "also": _named(each.scope),
        "member": each.member,
        "cites": _reference(library, each.cites or 0),
    }
    return kind, title.format(**slots), text.format(**slots)

def _named(scope):
    return "the " + scope if scope in ZONES else scope

def _write_routine(library, number):
    (kind, title, text), name = _routine(number)
    rng = rng_for("document", number)
    slots = {"site": name, "subject": name, "few": rng.int(3, 19), "sum": 10 * rng.int(12, 90), "cites": _reference(library, number - _lag(library))}
    return kind, title.format(**slots), text.format(**slots)

def _document(library, number):
    """Writes a document. The Handbook's sections have the numbers below zero."""
    if number < 0:
        return {"id": "HB-%d" % -number, "kind": "handbook", "issued": FIRST_DAY, "title": "Expenses Handbook: " + SECTIONS[-number - 1], "text": section(-number, library.rules)}
    place = library.index["changes"].get(str(number))
    kind, title, text = _write_change(library, place[0], library.rules[place[0]].changes[place[1]]) if place else _write_routine(library, number)
    return {"id": _reference(library, number), "kind": kind, "issued": iso(issued(number, library.count)), "title": title, "text": _preamble(number) + "\n" + text}

def read(library, id):
    """Returns the document with that reference, however it is cased or spaced, or None."""
    id = id.upper().replace("-", "").replace(" ", "")
    digits = id.removeprefix("HB").removeprefix("D")
    if not re.fullmatch(r"\d{1,9}", digits):
        return None
    if id.startswith("HB"):
        return _document(library, -int(digits, 10)) if int(digits, 10) in range(1, len(SECTIONS) + 1) else None
    number = int(digits, 10) - library.first
    return _document(library, number) if 1 <= number and number <= library.count else None

def _holding(library, word):
    """Returns the numbers of the documents that hold a word, apart from the Handbook."""
    index, changes = library.index["phrases"], library.index["changes"]
    if len(word) == 5 and word.isdigit():
        number = int(word, 10) - library.first
        routine = [number + _lag(library)] if number % 8 == 1 and str(number + _lag(library)) not in changes else []
        return set([n for n in [number] + routine + index.get(str(number), []) if 1 <= n and n <= library.count])
    found = []
    for phrase in _PHRASES.get(word, []):
        found += index.get(phrase, [])
        found += [n for place in _PLACES.get(phrase, []) for n in range(place or _CYCLE, library.count + 1, _CYCLE) if str(n) not in changes]
    return set(found)

def _matching(library, words):
    found = None
    for word in words:
        found = _holding(library, word) if found == None else found & _holding(library, word)
    if not any([word.isdigit() and len(word) == 5 for word in words]):
        clauses = [word for word in words if "." in word]
        for number in range(1, len(SECTIONS) + 1):
            if all([clause.startswith("%d." % number) for clause in clauses]) and _section_holds(library, number, words):
                found.add(-number)
    return found

def _section_holds(library, number, words):
    document = _document(library, -number)
    text = " " + (document["title"] + " " + document["text"]).lower().replace("\n", " ")
    return all([" " + word in text for word in words])

def search(library, query, kind, page):
    alternatives = [words for words in [_words(part) for part in re.split(r"(?i)\sor\s", query)] if words]
    if not alternatives:
        failure(422, "The query has only words that are too common to be indexed. The Handbook's sections are HB-1 to HB-%d." % len(SECTIONS))
    if len(alternatives) > MOST_ALTERNATIVES or sum([len(words) for words in alternatives]) > 3 * MOST_ALTERNATIVES:
        failure(422, "A query can have at most %d alternatives, and %d words in all." % (MOST_ALTERNATIVES, 3 * MOST_ALTERNATIVES))
    found = set([number for words in alternatives for number in _matching(library, words)])
    sections, others = sorted([n for n in found if n < 0], reverse = True), sorted([n for n in found if n > 0], reverse = True)
    if kind:
        is_of_kind = _kind_test(library, kind)
        sections, others = sections if kind == "handbook" else [], [n for n in others if is_of_kind(n)]
    result = page_of(sections + others, page, size = 15, show = lambda number: _summary(_document(library, number)), name = "results")
    return result if result["total"] else dict(result, note = "No document has all of those words. Try fewer, or put OR between them.")

def _kind_test(library, kind):
    changes, of_kind = library.index["changes"], set(library.index["phrases"].get(kind, []))
    return lambda number: number in of_kind if str(number) in changes else ROUTINE[number % len(ROUTINE)][0] == kind

def _summary(document):
    document["excerpt"] = " ".join(document.pop("text").split(" ", 9)[:9]) + " …"
    return document
