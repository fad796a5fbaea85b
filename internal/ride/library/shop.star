"""A shop's products, customers and orders, derived when they are read."""

load("@lib/people.star", "person", "person_number")

_RANGE = {  # category: what it sells, with the lowest price
    "kitchen": {"kettle": 29, "toaster": 34, "blender": 59, "frying pan": 24, "coffee grinder": 44, "stand mixer": 169},
    "home": {"desk lamp": 27, "wall clock": 19, "wool rug": 119, "duvet": 54, "mirror": 64, "bookcase": 89},
    "electronics": {"speaker": 49, "keyboard": 39, "monitor": 149, "webcam": 35, "radio": 42, "projector": 229},
    "outdoor": {"tent": 139, "rucksack": 55, "lantern": 18, "camping stove": 46, "hammock": 37, "sleeping bag": 69},
    "clothing": {"raincoat": 79, "cardigan": 45, "scarf": 16, "fleece": 38, "apron": 14, "dressing gown": 41},
}
_BRANDS = ["Arvo", "Belmora", "Corvane", "Dunmere", "Elstow", "Fenwold", "Halvic", "Norrin"]

def _products():
    products = []
    for category, kinds in _RANGE.items():
        for kind, price in kinds.items():
            for rank, brand in enumerate(_BRANDS):
                products.append(record(
                    sku = "%s-%d" % (category[:2].upper(), 1001 + len(products)),
                    name = brand + " " + kind,
                    brand = brand,
                    kind = kind,
                    category = category,
                    price = price + price * (rank * 3 % 8) // 12 + 0.5 * (rank % 2),
                ))
    return products

# Prices are whole or half, so their sums are exact.
PRODUCTS = _products()

_FIRST_CUSTOMER, _FIRST_ORDER = 10000, 100000

def _number_in(id, letter, first, count):
    """Reads an id as a lenient server does: A-100042, a100042 and #100042 are one."""
    found = re.fullmatch(r"(?i)[\s#]*%s?[\s-]*(\d{1,9})\s*" % letter, str(id))
    number = int(found[1], 10) - first if found else -1
    return number if 0 <= number and number < count else None

def line(product, quantity = 1):
    """Returns an order's line for a product."""
    return record(sku = product.sku, name = product.name, category = product.category, quantity = quantity, price = product.price)

def shop(today, customers = 2000, orders_each = 3, days = 90, products = PRODUCTS):
    """Returns a shop whose customers placed their orders in the days up to today."""

    def customer_at(number):
        return record(id = "C-%d" % (_FIRST_CUSTOMER + number), **dict(person(number)))

    def customer(id_or_email):
        number = person_number(id_or_email) if "@" in str(id_or_email) else _number_in(id_or_email, "C", _FIRST_CUSTOMER, customers)
        return customer_at(number) if number != None and number < customers else None

    def order_at(number):
        rng, buyer = rng_for("order", number), number % customers
        age, transit = rng.int(0, days), rng.int(3, 6)
        status = "processing" if age < 2 else "shipped" if age < transit else "delivered"
        first, step = rng.int(0, len(products) - 1), max(1, len(products) // 5)
        count = min(rng.choice([1, 1, 2, 3]), len(products))
        items = [line(products[(first + i * step) % len(products)], rng.choice([1, 1, 1, 2])) for i in range(count)]
        return record(
            id = "A-%d" % (_FIRST_ORDER + number),
            customer_id = "C-%d" % (_FIRST_CUSTOMER + buyer),
            status = status,
            placed = date.add(today, days = -age),
            delivered = date.add(today, days = transit - age) if status == "delivered" else None,
            items = items,
            total = round(sum([item.price * item.quantity for item in items]), 2),
            payment = "card ending %d" % rng_for("card", buyer).int(1000, 9999),
            address = person(buyer).address,
        )

    def order(id):
        number = _number_in(id, "A", _FIRST_ORDER, customers * orders_each)
        return None if number == None else order_at(number)

    def order_ids(customer_id):
        number = _number_in(customer_id, "C", _FIRST_CUSTOMER, customers)
        return [] if number == None else ["A-%d" % (_FIRST_ORDER + number + i * customers) for i in range(orders_each)]

    def any_customer(rng):
        return customer_at(rng.int(0, customers - 1))

    def any_order(rng, test = None):
        for _ in range(5000):
            drawn = order_at(rng.int(0, customers * orders_each - 1))
            if not test or test(drawn):
                return drawn
        fail("any_order: none of 5,000 orders passed the test")

    return record(today = today, customer = customer, order = order, order_ids = order_ids, any_customer = any_customer, any_order = any_order)
