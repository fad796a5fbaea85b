load("@lib/clock.star", "advance", "clock", "schedule", "unschedule")
load("@lib/pages.star", "between", "containing", "only", "page_of", "where")
load("@lib/people.star", "firm", "person", "person_number")
load("@lib/shop.star", "PRODUCTS", "shop")
load("check.star", "equal", "tests")

ride(engine = 2, id = "world", mission = "Test.")

SHOP = shop("2026-03-16")

def start(rng):
    return record()

def goal(s):
    return True

def test_people_and_firms_differ_and_stay_the_same(s):
    equal(len(set([person(n).name for n in range(0, 4093, 7)])), 585)
    equal(len(set([firm(n).domain for n in range(0, 6143, 11)])), 559)
    equal(person(7), person(7))

def test_a_person_is_found_by_email(s):
    equal(person_number(" " + person(41).email.upper()), 41)
    equal(person_number(person(41, "firm.example").email, "firm.example"), 41)
    equal([person_number(email) for email in ["x" + person(41).email, "nobody", "", "a.b041@example.com"]], [None] * 4)

def test_orders_belong_to_their_customers(s):
    customer = SHOP.any_customer(rng_for("test"))
    equal(SHOP.customer(customer.email), SHOP.customer(customer.id.lower()))
    orders = [SHOP.order(id) for id in SHOP.order_ids(customer.id)]
    equal([(order.customer_id, order.address) for order in orders], [(customer.id, customer.address)] * 3)

def test_an_order_is_found_however_its_id_is_written(s):
    equal([SHOP.order(id).id for id in ["A-100042", "a100042", "#100042", " A 100042 ", 100042]], ["A-100042"] * 5)
    equal([SHOP.order(id) for id in ["A-99999", "A-106000", "B-100042", "", "A-" + "9" * 30]], [None] * 5)
    equal([SHOP.customer(id) for id in ["C-12000", person(2000).email]], [None] * 2)

def test_orders_add_up(s):
    equal(len(set([product.name for product in PRODUCTS])), len(PRODUCTS))
    for n in range(100):
        order = SHOP.order(100000 + n)
        equal(order.total, sum([item.price * item.quantity for item in order.items]))
        equal(len(set([item.sku for item in order.items])), len(order.items))
        equal(order.status == "delivered", order.delivered != None and order.placed < order.delivered and order.delivered <= SHOP.today)
    equal(SHOP.any_order(rng_for("test"), lambda order: order.status == "shipped").status, "shipped")

def test_pages(s):
    equal(page_of(range(45), 2, show = str, name = "rows"), {"rows": [str(n) for n in range(20, 40)], "total": 45, "next_page": 3})
    equal(page_of(range(40), 2)["next_page"], None)
    equal(page_of([1], 1 << 70), {"items": [], "total": 1, "next_page": None})

def test_filters(s):
    rows = [{"n": 1, "state": "Open", "text": "Late parcel"}, {"n": 2, "state": "shut", "text": None}, {"n": None, "state": "held", "text": "parcel"}]
    equal(where(rows, state = " OPEN"), rows[:1])
    equal(where(rows, state = ["open", "shut"], n = between(2)), rows[1:2])
    equal(where(rows, text = containing("PARCEL late")), rows[:1])
    equal(where(rows, state = None, n = between(), text = containing(None)), rows)
    equal(only(rows[0], "n"), {"n": 1})

def test_events_happen_in_order_at_their_own_times(s):
    c, seen = clock("2026-03-16"), []
    schedule(c, "late", hours = 3)
    schedule(c, "first", minutes = 10)
    schedule(c, "second", at = "2026-03-16T00:10:00Z")
    schedule(c, "never", minutes = 5)
    unschedule(c, lambda event: event == "never")

    def happen(event):
        seen.append(c.now[11:16])
        if event == "first":
            schedule(c, "echo", minutes = 20)

    equal(advance(c, happen, hours = 1), ["first", "second", "echo"])
    equal((seen, c.now), (["00:10", "00:10", "00:30"], "2026-03-16T01:00:00Z"))
    equal((advance(c, to = "2026-03-01"), c.now), ([], "2026-03-16T01:00:00Z"))
    equal(advance(c, to = "2026-03-17"), ["late"])

tests(
    test_people_and_firms_differ_and_stay_the_same,
    test_a_person_is_found_by_email,
    test_orders_belong_to_their_customers,
    test_an_order_is_found_however_its_id_is_written,
    test_orders_add_up,
    test_pages,
    test_filters,
    test_events_happen_in_order_at_their_own_times,
)
