// Rides with @a2a-js/sdk 0.3, with and without streaming.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { ClientFactory, TaskNotCancelableError, TaskNotFoundError } from "@a2a-js/sdk-0.3/client";
import { onlyEvent, parkUrl, rideA2A } from "./plays.js";

for (const streaming of [false, true]) {
  const client = await new ClientFactory().createFromUrl(parkUrl);
  const tasks = [];
  const send = async (data) => {
    const request = { message: { kind: "message", messageId: randomUUID(), role: "user", parts: [{ kind: "data", data }] } };
    const task = await (streaming ? onlyEvent(client.sendMessageStream(request)) : client.sendMessage(request));
    assert.equal(task.status.state, "completed");
    tasks.push(task);
    return task.artifacts[0].parts[0].data;
  };

  await rideA2A(`A2A 0.3 JSONRPC${streaming ? " stream" : ""}`, send);

  for (const task of [...tasks.slice(0, 3), tasks.at(-1)]) assert.deepEqual(await client.getTask({ id: task.id }), task);
  await assert.rejects(client.getTask({ id: "no-such-task" }), TaskNotFoundError);
  await assert.rejects(client.cancelTask({ id: tasks.at(-1).id }), TaskNotCancelableError);
  await assert.rejects(send({ skill: "start_ride", rideId: "no-such-ride" }), /no-such-ride/);
}
