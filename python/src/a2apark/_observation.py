import json
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Observation:
    """What an agent learns from one step, or before the first."""

    result: Any = None
    """The tool's answer, as JSON data or text. In the short rides of engine 1, the events that the action caused."""
    user: str | None = None
    """What the user has just said, if anything."""
    state: Any = None
    """How things stand, in a ride that shows it."""
    status: int | None = None
    """The HTTP status of a call that failed."""
    fresh: bool = False
    """The agent is to go on with only its task, its tools and this."""

    @property
    def text(self) -> str:
        """All of it, to give to a model."""
        parts = [self.user, _as_text(self.result), None if self.state is None else "Observation: " + str(_as_text(self.state))]
        return "\n\n".join(part for part in parts if part)


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
