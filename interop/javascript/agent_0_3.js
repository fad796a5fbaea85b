// Agents for the bench and the lab to call, served by @a2a-js/sdk 0.3.
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk-0.3/server";
import * as web from "@a2a-js/sdk-0.3/server/express";
import * as rpc from "@a2a-js/sdk-0.3/server/grpc";
import { answer, serve } from "./serving.js";

const executor = {
  async execute({ taskId, contextId, userMessage }, bus) {
    const parts = [{ kind: "data", data: answer(userMessage.parts[0].text) }];
    bus.publish({ kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] });
    bus.publish({ kind: "artifact-update", taskId, contextId, artifact: { artifactId: "answer", parts } });
    bus.publish({ kind: "status-update", taskId, contextId, status: { state: "completed" }, final: true });
    bus.finished();
  },
  async cancelTask() {},
};

function build(binding, url, streaming) {
  const modes = { defaultInputModes: ["text"], defaultOutputModes: ["text"] };
  // JSON-RPC is the default, and the SDK's own example does not name it.
  const preferredTransport = binding === "JSONRPC" ? undefined : binding;
  const card = { name: "agent", description: "Plays.", protocolVersion: "0.3.0", version: "1", url, preferredTransport };
  return new DefaultRequestHandler({ ...card, ...modes, skills: [], capabilities: { streaming } }, new InMemoryTaskStore(), executor);
}

await serve(build, web, rpc);
