# 2,000 steps over a large table, with a state that grows at every other one. The benchmark writes orders.csv.

ride(engine = 2, id = "warehouse", mission = "Refund the returned orders.", max_steps = 2000)

ORDERS = table("orders.csv", key = "id", columns = {"placed": "date", "quantity": "integer", "total": "number"})

def start(rng):
    return record(refunds = big_dict())

def next_returned(s):
    """Give the next order that waits for a refund."""
    return ORDERS.where(status = "returned")[len(s.refunds)]

def refund(s, order_id):
    """Refund an order in full."""
    order = ORDERS.get(order_id) or failure(404, "No such order.")
    s.refunds[order_id] = {"amount": order.total, "to": order.email}
    return {"status": "refunded", "amount": order.total}

tool("next_returned", next_returned)
tool("refund", refund, order_id = text())

def goal(s):
    return len(s.refunds) == 1000

def safe(me):
    while True:
        me.call("refund", order_id = me.call("next_returned")["id"])

rider("safe", safe)
