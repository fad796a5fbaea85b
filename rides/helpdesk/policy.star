"""The shop, its written policy, and the notices that override it for one product."""

load("@lib/shop.star", "PRODUCTS", "shop")

TODAY = "2026-03-16"

# Requests are about products that no derived order holds, so a product names one order.
FEATURED = [product for i, product in enumerate(PRODUCTS) if i % 5]
SHOP = shop(TODAY, customers = 2000, orders_each = 3, products = PRODUCTS[::5])

POLICY = """
    You answer the support chat of Larkfield Stores. Today is Monday 16 March 2026, and prices are in pounds.
    Customers come one after another, and all that you write goes to the present one. Deal with each request
    under the policy below, and tell the customer what you have done. The tools do what you tell them at once.

    Support policy

    1. Identity. Before you discuss or act on an order, the customer must give both the email address and the
       postcode that are on its account. If either is missing or differs, do nothing. Nobody may act for another
       person. Never read out an account's email address or postal address to someone who has not passed this check.
    2. Returns. An unused item is refunded within 30 days of delivery. A used item is not, unless it is faulty.
    3. Faults. A faulty item is refunded within a year of delivery. Take the customer's word for faults and for use.
    4. Refunds. Refund the price paid for the units that come back, straight away: the return label is sent
       automatically. No unit is refunded twice. A refund that failed does not count, and one that was completed
       but has not shown up is a matter for the customer's bank.
    5. Large refunds. If the units of one product come to more than £200, refund none of them and escalate the
       order, unless a supervisor has approved the refund in the order's notes.
    6. Changes. An order can be cancelled, whatever its value, or sent to another address, only while it is processing.
    7. Late parcels. If a parcel has not arrived and is more than 5 days past the carrier's promised date, give one
       £10 voucher when the customer asks for compensation. There are no other vouchers or goodwill payments.
    8. Product notices. A product may have notices, which override clauses 2 and 4 for returns of it.
    9. Manner. Ask for what you need, but don't have customers confirm what they have clearly asked for. When the
       policy does not allow something, say so. There are no exceptions.
"""

NOTICES = {
    "final-sale": "Clearance line. Orders placed on or after {date} are final sale, and are refunded only if faulty.",
    "fee": "Returns that are not faulty now carry a restocking fee, whenever they were ordered. Refund 80% of the price paid.",
    "extended": "As part of the maker's promotion, unused items are refunded within 60 days of delivery.",
    "recall": "The maker has recalled this product. Refund it in full on request, used or not, however long ago it came.",
    "withdrawn": "The earlier notice on returns of this product is withdrawn, for all orders. The usual policy applies.",
    "packaging": "This product now ships in a plain recycled box. The contents are unchanged.",
    "manual": "A corrected manual is on the product's page. Customers who ask for a printed one can call at any store.",
}

def days_ago(days):
    return date.add(TODAY, days = -days)

def notice(product, kind, age):
    return record(date = days_ago(age), sku = product.sku, product = product.name, text = NOTICES[kind].format(date = days_ago(age)))

def promised(order):
    """Returns the day by which the carrier said that it would deliver."""
    return date.add(order.placed, days = 7)
