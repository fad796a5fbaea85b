// Rides with the MCP SDK whose major version is the argument: over HTTP, bound to a run, and over stdio.
import assert from "node:assert/strict";
import { parkUrl, plays, report } from "./plays.js";

const modules = {
  1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"],
  2: ["client", "client/stdio"],
}[process.argv[2]];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const overHttp = (url) => new StreamableHTTPClientTransport(new URL(url));

/** @returns {Promise<{client: any, tools: string[], version: string}>} */
async function connect(transport) {
  const client = new Client({ name: "a2apark-interop", version: "1" }, { versionNegotiation: { mode: "auto" } });
  // 1.x tells only the transport which version it settled on.
  let told;
  const tell = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (version) => {
    told = version;
    tell?.(version);
  };
  await client.connect(transport);
  // Once it has listed the tools, the SDK checks each result against its output schema.
  const { tools } = await client.listTools();
  return { client, tools: tools.map((tool) => tool.name), version: client.getNegotiatedProtocolVersion?.() ?? told };
}

/** @returns {Promise<any>} the result's data */
async function call(client, name, args, refused = false) {
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
  assert.equal(Boolean(isError), refused, content[0].text);
  assert.deepEqual(JSON.parse(content[0].text.split("Result data (JSON): ")[1]), structuredContent);
  return structuredContent;
}

async function ride(name, transport) {
  const { client: park, tools, version } = await connect(transport);
  for (const name of ["act_in_ride", "get_scorecard", "list_rides", "start_ride"]) assert(tools.includes(name), name);
  const { rides } = await call(park, "list_rides", {});
  assert.equal(rides.filter((ride) => ride.engine === 1).length, plays.length);
  assert.equal((await call(park, "start_ride", { rideId: "no-such-ride" }, true)).code, "UNKNOWN_RIDE");
  for (const play of plays) {
    const start = await call(park, "start_ride", play.start);
    const { runId } = start;
    let views = [start];
    if (name === "run-bound") views = await rideBound(start, play.actions);
    else for (const action of play.actions) views.push(await call(park, "act_in_ride", { runId, action }));
    report(`MCP ${version} ${name}`, views, (await call(park, "get_scorecard", { runId })).scorecardToken);
  }
  await park.close();
}

async function rideBound(start, actions) {
  const { client: seat, tools } = await connect(overHttp(start.mcpUrl));
  for (const name of ["observe", ...start.observation.allowedActions]) assert.ok(tools.includes(name), name);
  const views = [await call(seat, "observe", {})];
  for (const { type, ...args } of actions) views.push(await call(seat, type, args));
  await seat.close();
  return views;
}

for (const name of ["HTTP", "run-bound"]) await ride(name, overHttp(`${parkUrl}/mcp`));
await ride("stdio", new StdioClientTransport({ command: process.env.A2APARK, args: ["mcp", "--data", process.env.PARK_DATA] }));
