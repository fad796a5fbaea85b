// Agents for the bench and the lab to call, served by @a2a-js/sdk 1.x.
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import * as web from "@a2a-js/sdk/server/express";
import * as rpc from "@a2a-js/sdk/server/grpc";
import { answer, draft, serve } from "./serving.js";

const executor = {
  async execute({ taskId, contextId, userMessage }, bus) {
    const text = JSON.stringify(answer(userMessage.parts[0].content.value));
    const chunks = [{ text: draft, metadata: { adk_thought: true } }, { text: text.slice(0, 9) }, { text: text.slice(9) }];
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })));
    for (const [i, chunk] of chunks.entries()) {
      const update = { taskId, contextId, append: i > 0, artifact: { artifactId: "answer", parts: [chunk] } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    }
    const done = { taskId, contextId, status: { state: "TASK_STATE_COMPLETED" } };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(done)));
    bus.finished();
  },
  async cancelTask() {},
};

function build(protocolBinding, url, streaming) {
  const supportedInterfaces = [{ url, protocolBinding, protocolVersion: "1.0" }];
  const card = { name: "agent", description: "Plays.", version: "1", supportedInterfaces, capabilities: { streaming } };
  return new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), executor);
}

await serve(build, web, rpc);
