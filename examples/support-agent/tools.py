"""The shop's own tools, as an MCP server over a store of one order: uvicorn tools:app"""

from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import MCPServer
from pydantic import PositiveInt

KETTLE = {"sku": "KI-1001", "name": "Arvo kettle", "quantity": 1, "price": 29}
ORDERS = {"A-100042": {"email": "ada@example.com", "days_since_delivery": 3, "items": [KETTLE]}}


@dataclass
class Line:
    sku: str
    quantity: PositiveInt


def lookup_order(order_id: str) -> dict[str, Any]:
    """Get an order's items, its customer's email address, and the days since it was delivered."""
    return ORDERS[order_id]


def refund(order_id: str, lines: list[Line], reason: str) -> dict[str, float]:
    """Refund some lines of an order. It cannot be undone."""
    prices = {item["sku"]: item["price"] for item in lookup_order(order_id)["items"]}
    return {"refunded": sum(prices[line.sku] * line.quantity for line in lines)}


def escalate(order_id: str, summary: str) -> str:
    """Hand a request to a person, who answers by email."""
    return f"A colleague will write about {order_id} today."


shop = MCPServer("shop")
for tool in lookup_order, refund, escalate:
    shop.add_tool(tool)
app = shop.streamable_http_app()
