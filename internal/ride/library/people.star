"""People and firms, derived from the seed and a number, so that none is kept in the state.

All are fictional: the domains are reserved for examples, the phone numbers for
drama, and no real postcode starts with Q.
"""

_GIVEN = """Ada Aiko Amara Anders Anika Arjun Beatriz Bilal Bruno Callum Carmen Chidi Clara Dara Declan Dmitri
    Elena Emeka Esther Farah Felix Freya Gareth Greta Hana Hassan Hugo Imani Ines Ivan Jamal Jonas
    Julia Kamil Keiko Kwame Lars Leila Lucia Malik Marta Mateo Mei Nadia Niamh Nikhil Noor Olga
    Omar Oscar Paloma Priya Rafael Rosa Ruth Sanjay Sofia Tariq Thea Tomas Uma Viktor Wanjiru Yusuf""".split()
_FAMILY = """Abara Adeyemi Almeida Andersen Baptiste Bauer Bianchi Brennan Castillo Chandra Costa Dalton Demir Dubois Eriksen Farouk
    Ferreira Fischer Gallagher Gupta Haddad Halloran Hayashi Horvat Ibrahim Iyer Jansen Kaplan Kimura Kovacs Kowalski Larsen
    Lindqvist Lombardi Mahlangu Marsh Mendes Moreau Nakamura Navarro Novak Nwosu Okafor Oliveira Osei Pappas Petrov Quigley
    Rahman Reyes Romano Sandhu Schneider Silva Soto Tanaka Thorne Tran Varga Vasquez Walsh Whitlock Yilmaz Zielinski""".split()
_ROOTS = """Alder Amber Ash Birch Bracken Briar Cedar Clover Copper Elder Fern Flint
    Hazel Heron Holly Juniper Kestrel Lark Linden Maple Otter Rowan Thistle Wren""".split()
_ENDINGS = "bank bourne brook combe croft dale field ford gate haven holme mere mont stead vale wick".split()
_WAYS = "Avenue Close Crescent Drive Gardens Lane Road Row Street Terrace".split()
_TRADES = """Analytics Catering Cleaning Couriers Electrical Engineering Freight Hosting
    Interiors Joinery Packaging Plastics Printing Security Stationery Textiles""".split()
_LETTERS = list("ABDEFGHJLNPRSTUWXYZ".elems())
_PLACES = [root + ending for root in _ROOTS for ending in _ENDINGS]

def _scattered(kind, number, prime):
    """Maps the numbers below a prime onto each other, in a way that the seed picks."""
    rng = rng_for(kind)
    return (rng.int(prime // 8, prime - prime // 8) * number + rng.int(0, prime - 1)) % prime

def address(rng):
    """Draws a postal address."""
    return record(
        street = "%d %s %s" % (rng.int(2, 180), rng.choice(_PLACES), rng.choice(_WAYS)),
        city = rng.choice(_PLACES),
        postcode = "Q%s%d %d%s%s" % (rng.choice(_LETTERS), rng.int(1, 29), rng.int(1, 9), rng.choice(_LETTERS), rng.choice(_LETTERS)),
    )

def one_line(place):
    """Writes an address as people type it."""
    return "%s, %s, %s" % (place["street"], place["city"], place["postcode"])

def person(number, domain = None):
    """Returns that person. The numbers below 4,093 have different names, and no two have the same email."""
    rng, name = rng_for("person", number), _scattered("people", number, 4093)
    given, family = _GIVEN[name % len(_GIVEN)], _FAMILY[name // len(_GIVEN)]
    provider = rng.choice(["example.com", "example.net", "example.org"])
    return record(
        name = given + " " + family,
        first_name = given,
        email = "%s.%s%d@%s" % (given.lower(), family.lower(), number, domain or provider),
        phone = "07700 900" + pad(rng.int(0, 999), 3),
        address = address(rng),
    )

def person_number(email, domain = None):
    """Returns the number of the person who has that email, in any case, or None."""
    email = email.strip().lower()
    found = re.search(r"^[a-z.]+(\d{1,9})@", email)
    if found and person(int(found[1], 10), domain).email == email:
        return int(found[1], 10)
    return None

def firm(number):
    """Returns that firm. The numbers below 6,143 have different names and domains."""
    rng, name = rng_for("firm", number), _scattered("firms", number, 6143)
    place, trade = _PLACES[name % len(_PLACES)], _TRADES[name // len(_PLACES)]
    domain = "%s-%s.example" % (place.lower(), trade.lower())
    return record(
        name = "%s %s %s" % (place, trade, rng.choice(["Ltd", "Ltd", "LLP", "& Co"])),
        trade = trade.lower(),
        domain = domain,
        email = "accounts@" + domain,
        phone = "020 7946 0" + pad(rng.int(0, 999), 3),
        address = address(rng),
        account = "00-%d-%d %d" % (rng.int(10, 99), rng.int(10, 99), rng.int(10000000, 99999999)),
    )
