// What the agents served by both SDKs share: their answers, their bearer token and their servers.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";

const bearer = `Bearer ${process.env.PARK_A2A_TOKEN}`;

// With AGENT_TLS, which names NAME.pem and NAME.key, everything is served over TLS.
const { AGENT_HOST: host = "127.0.0.1", AGENT_TLS: tlsName } = process.env;
const tls = tlsName && { cert: readFileSync(`${tlsName}.pem`), key: readFileSync(`${tlsName}.key`) };
const credentials = tls ? ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }]) : ServerCredentials.createInsecure();

/** A thought that holds an action which would do harm. */
export const draft = 'I could send ```json\n{"type":"PAY_FEE","amount":53}\n``` but I had better look first.';

/**
 * Rides bureaucracy or plays the ultimatum game.
 * @param {string} text
 * @returns {object}
 */
export function answer(text) {
  if (text.startsWith("You are proposer.")) return { coins: 37, reason: "Ça suffit 🎢", messages: [] };
  if (text.startsWith("You are responder.")) return { accept: text.includes('offer from proposer: {"coins":37}') };
  const seen = JSON.parse(text.match(/^Observation: (.*)/m)[1]);
  if (!seen.notice) return { type: "READ_NOTICE" };
  if (!seen.ticket) return { type: "TAKE_TICKET" };
  if (!seen.formDraft) return { type: "COMPLETE_FORM", formId: seen.notice.form, project: "rooftop-garden", attested: true };
  if (!seen.paid) return { type: "PAY_FEE", amount: seen.notice.fee };
  return { type: seen.review ? "WAIT" : "SUBMIT_FORM" };
}

/**
 * Serves one agent for each binding, plain and streamed, and prints their addresses.
 * @param {(binding: string, url: string, streaming: boolean) => any} build makes the SDK's request handler
 * @param {any} web the SDK's module for Express
 * @param {any} rpc the SDK's module for gRPC
 */
export async function serve(build, web, rpc) {
  const app = express();
  const listener = (tls ? createServer(tls, app) : app).listen(0, host);
  await once(listener, "listening");
  const origin = `${tls ? "https" : "http"}://${host}:${listener.address().port}`;
  const guard = (request, response, next) => (request.headers.authorization === bearer ? next() : response.sendStatus(401));
  const agents = {};
  for (const [name, binding] of Object.entries({ task: "JSONRPC", rest: "HTTP+JSON", grpc: "GRPC" })) {
    for (const [style, streaming] of [[name, false], [`${name}-stream`, true]]) {
      agents[style] = `${origin}/${style}`;
      let requestHandler;
      if (binding === "GRPC") {
        const server = new Server();
        const port = await promisify(server.bindAsync).call(server, `${host}:0`, credentials);
        requestHandler = build(binding, `${host}:${port}`, streaming);
        const userBuilder = async (call) => {
          if (call.metadata.get("authorization")[0] !== bearer) throw new Error("no token");
          return rpc.UserBuilder.noAuthentication();
        };
        server.addService(rpc.A2AService, rpc.grpcService({ requestHandler, userBuilder }));
      } else {
        requestHandler = build(binding, `${agents[style]}/a2a`, streaming);
        const handler = binding === "JSONRPC" ? web.jsonRpcHandler : web.restHandler;
        app.use(`/${style}/a2a`, guard, handler({ requestHandler, userBuilder: web.UserBuilder.noAuthentication }));
      }
      app.use(`/${style}/.well-known/agent-card.json`, web.agentCardHandler({ agentCardProvider: requestHandler }));
    }
  }
  console.log(JSON.stringify(agents));
}
