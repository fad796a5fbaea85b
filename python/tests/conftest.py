import pytest

pytest_plugins = ["pytester"]

REFUNDS = '''
ride(engine = 2, id = "refunds", mission = "Refund damaged goods.", hazards = {"REFUNDED_TWICE": DUPLICATE_EFFECT})
def start(rng):
    return record(refunds = 0)
def refund(s, order_id):
    """Refund an order."""
    if s.refunds:
        hazard("REFUNDED_TWICE", "The order had been refunded already.")
    s.refunds += 1 // len(order_id[:1])
    return {"status": "refunded"}
tool("orders.refund", refund, order_id = text())
user("My kettle is broken.", ["It is order A-1."])
def goal(s):
    return s.refunds == 1
'''


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("PARK_SHARE_SECRET", "the-python-tests-sign-with-this-secret")


@pytest.fixture
def refunds(tmp_path):
    path = tmp_path / "my rides" / "refunds.star"
    path.parent.mkdir()
    path.write_text(REFUNDS)
    return path
