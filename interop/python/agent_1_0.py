# mypy: allow-subclassing-any
"""Agents for the bench and the lab to call, served by a2a-sdk 1.x in A2A 1.0 only."""

import asyncio
import json
from pathlib import Path

import grpc
from a2a.helpers import (
    get_data_parts,
    new_data_message,
    new_task_from_user_message,
    new_text_part,
)
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.routes import (
    create_agent_card_routes,
    create_jsonrpc_routes,
    create_rest_routes,
)
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    Part,
    a2a_pb2_grpc,
)
from serving import DRAFT, HOST, STYLES, TLS, answer, serve
from starlette.applications import Starlette


class Executor(AgentExecutor):
    def __init__(self, style: str) -> None:
        self.style = style

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        continued = context.current_task is not None
        reply = answer(self.style, context.get_user_input(), get_data_parts(context.message.parts), continued)
        if self.style == "message":
            await event_queue.enqueue_event(new_data_message(reply, context_id=context.context_id))
            return
        if not continued:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        parts = [Part(text=DRAFT, metadata={"adk_thought": True}), new_text_part(json.dumps(reply, ensure_ascii=False))]
        await task.start_work()
        if self.style == "conversation":
            await task.requires_input(task.new_agent_message(parts))
        else:
            await task.add_artifact(parts)
            await task.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def open_port(rpc: grpc.aio.Server) -> int:
    if not TLS:
        return int(rpc.add_insecure_port(f"{HOST}:0"))
    pair = Path(f"{TLS}.key").read_bytes(), Path(f"{TLS}.pem").read_bytes()
    return int(rpc.add_secure_port(f"{HOST}:0", grpc.ssl_server_credentials([pair])))


def build(style: str, url: str, rpc: grpc.aio.Server) -> Starlette:
    binding = "HTTP+JSON" if style == "rest" else "JSONRPC"
    if style == "grpc":
        binding, url = "GRPC", f"{HOST}:{open_port(rpc)}"
    modes = ["text/plain", "application/json"] if style == "message" else ["text/plain"]
    card = AgentCard(
        name=style,
        description=STYLES.get(style, "answers as task does, over gRPC alone"),
        version="1",
        supported_interfaces=[AgentInterface(url=url, protocol_binding=binding, protocol_version="1.0")],
        capabilities=AgentCapabilities(streaming=style != "rest"),
        default_input_modes=modes,
        default_output_modes=modes,
        skills=[AgentSkill(id="play", name="Play", description="Rides, or plays a role.", tags=["test"])],
    )
    handler = DefaultRequestHandler(Executor(style), InMemoryTaskStore(), card)
    if style == "grpc":
        a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(handler), rpc)
        return Starlette(routes=create_agent_card_routes(card))
    routes = create_rest_routes(handler) if style == "rest" else create_jsonrpc_routes(handler, "/")
    return Starlette(routes=[*create_agent_card_routes(card), *routes])


async def main() -> None:
    rpc = grpc.aio.server()
    # The gRPC server starts once serve has built the agents and first waits.
    await asyncio.gather(serve(lambda style, url: build(style, url, rpc), [*STYLES, "grpc"]), rpc.start())


if __name__ == "__main__":
    asyncio.run(main())
