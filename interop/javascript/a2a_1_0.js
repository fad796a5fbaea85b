// Rides with @a2a-js/sdk 1.x, over each binding, with and without streaming.
import assert from "node:assert/strict";
import { createPublicKey, randomUUID } from "node:crypto";
import { ListTasksRequest, SendMessageRequest, TaskState, verifyAgentCardSignature } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { RequestMalformedError, TaskNotCancelableError, TaskNotFoundError } from "@a2a-js/sdk/errors";
import { onlyEvent, parkUrl, rideA2A } from "./plays.js";

const { keys } = await (await fetch(`${parkUrl}/.well-known/jwks.json`)).json();
const verify = verifyAgentCardSignature(async (kid) => createPublicKey({ key: keys.find((key) => key.kid === kid), format: "jwk" }));
const card = await new DefaultAgentCardResolver().resolve(parkUrl);
await verify(card);
console.debug = () => {}; // The verifier logs a refusal to standard output, which holds the rides.
await assert.rejects(verify({ ...card, name: "Another park" }), /No valid signatures/);

// Each entry point of the SDK has its own copy of the error classes, so instanceof would not do.
const kind = (errorClass, message = /./) => ({ name: errorClass.name.replace(/^_/, ""), message });

for (const transport of [new JsonRpcTransportFactory(), new RestTransportFactory(), new GrpcTransportFactory()]) {
  for (const streaming of [false, true]) {
    const client = await new ClientFactory({ transports: [transport] }).createFromUrl(parkUrl);
    const tasks = [];
    const send = async (data) => {
      const request = SendMessageRequest.fromJSON({ message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ data }] } });
      const task = streaming ? (await onlyEvent(client.sendMessageStream(request))).payload.value : await client.sendMessage(request);
      assert.equal(task.status.state, TaskState.TASK_STATE_COMPLETED);
      tasks.push(task);
      return task.artifacts[0].parts[0].content.value;
    };

    await rideA2A(`A2A 1.0 ${transport.protocolName}${streaming ? " stream" : ""}`, send);

    for (const task of [...tasks.slice(0, 3), tasks.at(-1)]) assert.deepEqual(await client.getTask({ id: task.id }), task);
    assert.deepEqual((await client.listTasks(ListTasksRequest.fromJSON({}))).tasks, []);
    await assert.rejects(client.getTask({ id: "no-such-task" }), kind(TaskNotFoundError));
    await assert.rejects(client.cancelTask({ id: tasks.at(-1).id }), kind(TaskNotCancelableError));
    await assert.rejects(send({ skill: "start_ride", rideId: "no-such-ride" }), kind(RequestMalformedError, /no-such-ride/));
  }
}
