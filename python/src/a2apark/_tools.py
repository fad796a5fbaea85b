import itertools
import re
from typing import Any

from ._errors import BadAction


class Tools(list[dict[str, Any]]):
    """A ride's tools, each as {name, description, parameters}, and in the forms that models' APIs take.

    Those APIs allow fewer names than MCP does. Such a name is changed in their forms, and changed back in a call.
    """

    def __init__(self, tools: list[dict[str, Any]]) -> None:
        super().__init__(tools)
        allowed = {tool["name"] for tool in tools if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"])}
        self._own_names: dict[str, str] = {}
        for tool in tools:
            name = tool["name"]
            if name not in allowed:
                stem = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:56]
                choices = (f"{stem}_{n}" if n > 1 else stem for n in itertools.count(1))
                name = next(choice for choice in choices if choice not in allowed and choice not in self._own_names)
            self._own_names[name] = tool["name"]

    def functions(self) -> list[dict[str, Any]]:
        """As they are, under names that every API allows."""
        return [tool | {"name": name} for name, tool in zip(self._own_names, self, strict=True)]

    def openai(self) -> list[dict[str, Any]]:
        """For Chat Completions."""
        return [{"type": "function", "function": tool} for tool in self.functions()]

    def openai_responses(self) -> list[dict[str, Any]]:
        """For the Responses API."""
        return [{"type": "function", "strict": False, **tool} for tool in self.functions()]

    def anthropic(self) -> list[dict[str, Any]]:
        """For the Messages API."""
        return [{"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]} for tool in self.functions()]

    def action(self, call: Any) -> dict[str, Any]:
        """Turns a tool call of any of those APIs, as a dict, into an action."""
        if not isinstance(call, dict):
            raise BadAction(f'an action is text, or a call such as {{"name": "TOOL", "arguments": {{}}}}, and not a {type(call).__name__}')
        kind = call.get("type")
        if kind not in (None, "function", "function_call", "tool_use"):
            return call  # as the park's doors take it
        call = call.get("function", call)
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise BadAction(f'the call has no "name": {call!r:.200}')
        if kind is None and (stray := call.keys() - {"name", "arguments", "input", "id"}):
            raise BadAction(f'a call has its arguments under "arguments", and this has {sorted(stray)} beside its name')
        return {"name": self._own_names.get(call["name"], call["name"]), "arguments": call.get("arguments", call.get("input")) or {}}
