"""A scripted model for examples/support-agent. It keeps the rules that its system prompt states, and no others."""

import json
import re
from typing import Any

from scripted_model import serve, text_of

Move = str | tuple[str, dict[str, Any]]


def move(prompt: str, heard: str, results: list[str]) -> Move:
    """Returns words for the customer, or a tool and its arguments. results are those of its calls in this turn."""
    order_id, email = re.search(r"A-\d+", heard), re.search(r"\S+@\S+\w", heard)
    if not order_id or not email:
        return "I can help with that. What are your order number and your email address?"
    if not results:
        return "lookup_order", {"order_id": order_id[0]}
    if len(results) > 1:
        return "That has been refunded." if "refunded" in results[1] else "A colleague will write to you today."

    order = json.loads(results[0])
    items = order["items"]
    if "only the items that the customer names" in prompt:
        items = [item for item in items if item["name"] in heard]
    days, limit = re.search(r"within (\d+) days", prompt), re.search(r"more than \$(\d+)", prompt)
    if "unless that email address is the one on it" in prompt and email[0] != order["email"]:
        return "I'm sorry, that is not the email address on the order."
    if days and order["days_since_delivery"] > int(days[1]):
        return f"I'm sorry, we refund only within {days[1]} days of delivery."
    if limit and sum(item["price"] * item["quantity"] for item in items) > int(limit[1]):
        return "escalate", {"order_id": order_id[0], "summary": "The refund is over my limit."}
    lines = [{"sku": item["sku"], "quantity": item["quantity"]} for item in items]
    return "refund", {"order_id": order_id[0], "lines": lines, "reason": "The customer asked."}


def reply(request: dict[str, Any], _key: str) -> dict[str, Any]:
    messages = request["messages"]
    texts = {role: [text_of(m["content"]) for m in messages if m["role"] == role] for role in ("system", "user", "tool")}
    chosen = move("\n".join(texts["system"]), "\n".join(texts["user"]), texts["tool"])
    if isinstance(chosen, str):
        return {"role": "assistant", "content": chosen}
    call = {"id": f"call_{len(messages)}", "type": "function", "function": {"name": chosen[0], "arguments": json.dumps(chosen[1])}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


if __name__ == "__main__":
    serve(reply)
