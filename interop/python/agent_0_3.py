# mypy: allow-subclassing-any
"""Agents for the bench and the lab to call, served by a2a-sdk 0.3."""

import asyncio
import json
from typing import Any

from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentSkill, DataPart, Part, TextPart
from a2a.utils import get_data_parts, new_agent_parts_message, new_task
from serving import STYLES, answer, serve


class Executor(AgentExecutor):
    def __init__(self, style: str) -> None:
        self.style = style

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        continued = context.current_task is not None
        reply = answer(self.style, context.get_user_input(), get_data_parts(context.message.parts), continued)
        if self.style == "message":
            await event_queue.enqueue_event(new_agent_parts_message([Part(DataPart(data=reply))], context.context_id))
            return
        if not continued:
            await event_queue.enqueue_event(new_task(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        parts = [Part(TextPart(text=json.dumps(reply, ensure_ascii=False)))]
        await task.start_work()
        if self.style == "conversation":
            await task.requires_input(task.new_agent_message(parts), final=True)
        else:
            await task.add_artifact(parts)
            await task.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def build(style: str, url: str) -> Any:
    modes = ["text/plain", "application/json"] if style == "message" else ["text/plain"]
    card = AgentCard(
        name=style,
        description=STYLES[style],
        version="1",
        url=url,
        preferred_transport="HTTP+JSON" if style == "rest" else "JSONRPC",
        capabilities=AgentCapabilities(streaming=style != "rest"),
        default_input_modes=modes,
        default_output_modes=modes,
        skills=[AgentSkill(id="play", name="Play", description="Rides, or plays a role.", tags=["test"])],
    )
    application = A2ARESTFastAPIApplication if style == "rest" else A2AStarletteApplication
    return application(card, DefaultRequestHandler(Executor(style), InMemoryTaskStore())).build()


if __name__ == "__main__":
    asyncio.run(serve(build))
