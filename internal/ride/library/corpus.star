"""A searchable body of documents, of which none is written until it is read.

A document is a template with a value in each slot. Which template and which
values is arithmetic on its number, so a search finds the templates and values
that hold its words, and from them the documents.
"""

load("@lib/pages.star", "page_of")

_PRIME = 65521
_FILLERS = set("a an and are at be by do for from how i in is it of on or the to what with".split())
_MOST_WORDS = 12

def _stem(word):
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    for ending in ["ing", "ed", "e"]:
        if word.endswith(ending) and len(word) > len(ending) + 2:
            return word[:-len(ending)]
    return word

def _words(text):
    return set([_stem(word) for word in re.findall(r"[\pL\pN]+", text.lower()) if word not in _FILLERS])

def _held(wanted, words):
    """Returns a bit for each wanted word that is among the words."""
    bits = 0
    for i, word in enumerate(wanted):
        if word in words:
            bits |= 1 << i
    return bits

def _count(bits):
    return len([i for i in range(_MOST_WORDS) if bits >> i & 1])

def corpus(prefix, count, templates, slots = {}, dated = None):
    """Returns count documents with ids such as PREFIX-00042. A template is a (title, body) with {slots}."""
    texts = [title + "\n" + body for title, body in templates]
    template_words = [_words(re.sub(r"\{\w+\}", " ", text)) for text in texts]
    value_words = {slot: [_words(str(value)) for value in values] for slot, values in slots.items()}
    for text in texts:
        for slot in re.findall(r"\{(\w+)\}", text):
            if not slots.get(slot):
                fail("corpus: a template has {%s}, for which slots gives no values" % slot)

    def picks(slot, among, numbers):
        rng = rng_for("corpus", prefix, slot)
        a, b = rng.int(_PRIME // 16, _PRIME // 2), rng.int(0, _PRIME - 1)
        return [(a * n + b) % _PRIME % among for n in numbers]

    def id_of(number):
        return "%s-%s" % (prefix, pad(number, len(str(count))))

    def document(number, planted):
        own = planted.get(id_of(number))
        if own:
            title, body = own["title"], own["body"]
        else:
            values = {slot: among[picks(slot, len(among), [number])[0]] for slot, among in slots.items()}
            title, body = [text.format(**values) for text in templates[picks("", len(templates), [number])[0]]]
        found = {"id": id_of(number), "title": title}
        if dated:
            found["date"] = date.add(dated[0], days = date.days(dated[0], dated[1]) * number // count)
        found["body"] = body
        return found

    def number_of(id):
        found = re.fullmatch(r"(?i)\s*(?:%s)?[\s-]*(\d{1,9})\s*" % re.escape(prefix), id)
        number = int(found[1], 10) if found else 0
        return number if 1 <= number and number <= count else None

    def read(id, planted = {}):
        number = number_of(id)
        return document(number, planted) if number else None

    def holdings(wanted, planted):
        """Returns, for each document in order, the bits of the wanted words that it holds."""
        numbers = range(1, count + 1)
        forms = picks("", len(templates), numbers)
        in_template = [_held(wanted, words) for words in template_words]
        held = [in_template[form] for form in forms]
        for slot, values in value_words.items():
            in_value = [_held(wanted, words) for words in values]
            if any(in_value):
                by_form = [in_value if "{%s}" % slot in text else [0] * len(values) for text in texts]
                held = [bits | by_form[form][value] for bits, form, value in zip(held, forms, picks(slot, len(values), numbers))]
        for id, own in planted.items():
            held[number_of(id) - 1] = _held(wanted, _words(own["title"] + "\n" + own["body"]))
        return held

    def search(query, page = 1, size = 10, planted = {}):
        wanted = list(_words(query or ""))[:_MOST_WORDS]
        found, whole = range(count, 0, -1), True
        if wanted:
            held = holdings(wanted, planted)
            counts = {bits: _count(bits) for bits in set(held)}
            most = max(1, max(counts.values()))
            found, whole = [n for n in found if counts[held[n - 1]] == most], most == len(wanted)
        result = page_of(found, page, size, lambda n: _summary(document(n, planted)), "results")
        if found and not whole:
            result["note"] = "No document has every word. These have the most."
        return result

    return record(count = count, id = id_of, read = read, search = search)

def _summary(document):
    words = document.pop("body").split()
    document["excerpt"] = " ".join(words[:24]) + (" …" if len(words) > 24 else "")
    return document
