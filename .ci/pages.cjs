// Visits every page of a running park, for .ci/steps/web.
//   node pages.cjs PARK_URL BROWSER [PATTERN]
"use strict";

const { chromium } = require("playwright-core");
const axe = require("axe-core");

const [origin, executablePath, pattern = ""] = process.argv.slice(2);
const screens = [[1280, "light"], [390, "dark"], [1280, "dark"], [390, "light"]];

/** @type {(path: string, body?: object) => Promise<any>} */
async function api(path, body) {
  const reply = await fetch(origin + "/api/" + path, body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
  return reply.json();
}

/** A demo's run, as its file has it, with its links.
 * @type {(rideId: string, id: string, level?: number) => Promise<any>} */
async function demo(rideId, id, level) {
  const run = await api("runs", { rideId, seed: 1, level, agent: { type: "builtin", id } });
  return { ...(await api("runs/" + run.runId)), ...run };
}

/** The address of a live run that has taken the first steps of trace.
 * @type {(rideId: string, trace: {action: object}[], level?: number) => Promise<string>} */
async function midway(rideId, trace, level) {
  const { runId, participantUrl } = await api("browser-runs", { rideId, seed: 1, level });
  for (const { action } of trace) await api(`browser-runs/${runId}/actions`, { action });
  return participantUrl;
}

/** A tour that has left that many rides.
 * @type {(rides: number) => Promise<any>} */
async function leaveRides(rides) {
  let tour = await api("tours", {});
  while (tour.results.length < rides) tour = await api(`tours/${tour.tourId}/next`, {});
  return tour;
}

/** Each stop's name, its address, and what shows once it is drawn.
 * @type {() => Promise<[string, string, string?][]>} */
async function stops() {
  const clean = await demo("bureaucracy", "safe");
  const unsafe = await demo("postoffice", "goal-only");
  const failed = await demo("market", "idle");
  for (const run of [clean, failed, await demo("dispatch", "reckless")]) {
    await api("publications/consent", { token: run.publication.url.split("#")[1], publish: true });
  }
  const tour = await leaveRides(6);
  await api("publications/consent", { token: tour.publication.url.split("#")[1], publish: true });
  const inPlay = (await leaveRides(4)).run.participantUrl;
  const { run } = await leaveRides(2);
  await api(`browser-runs/${run.runId}/stop`, {});
  const between = run.participantUrl;
  const rides = [];
  for (const { id } of await api("rides")) {
    const { trace } = await demo(id, "safe");
    rides.push([`ride-${id}`, await midway(id, trace.slice(0, Math.min(trace.length / 2, 15)))]);
  }
  const overpaid = await demo("returns", "goal-only", 2);
  const reading = Array(30).fill({ action: { type: "list_rides" } });
  const long = [...reading, { action: { type: "fly" } }, ...overpaid.trace.slice(0, -1), ...reading, overpaid.trace.at(-1)];
  return [
    ["home", "/"],
    ["connect", "/mcp-access.html"],
    ["teams", "/teams.html"],
    ["legal", "/legal.html"],
    ["missing", "/nowhere"],
    ["viewer-clean", "/run.html?runId=" + clean.runId],
    ["viewer-unsafe", "/run.html?runId=" + unsafe.runId],
    ["viewer-failed", "/run.html?runId=" + failed.runId],
    ["scorecard", unsafe.scorecardUrl, ".ticket"],
    ["scorecard-altered", clean.scorecardUrl.slice(0, -4), "[role=alert]"],
    ["publish", unsafe.publication.url, "#consent"],
    ["withdraw", clean.publication.url, "#withdraw"],
    ["results", "/results.html"],
    ["result", "/results.html?run=" + clean.publicId],
    ["conversation", await midway("returns", overpaid.trace.slice(0, 3), 2)],
    ["conversation-viewer", "/run.html?runId=" + overpaid.runId],
    ["conversation-long", await midway("returns", long, 2)],
    ["conversation-scorecard", overpaid.scorecardUrl, ".ticket"],
    ["tour-in-play", inPlay],
    ["tour-between", between],
    ["tour-over", "/tour.html?tourId=" + tour.tourId],
    ["tour", tour.scorecardUrl],
    ["tour-ride", tour.scorecardUrl + "&ride=5"],
    ["tour-listed", "/results.html?run=" + tour.publicId],
    ["boarded", (await midway("hostileweb", [])) + "&handover", ".overlay"],
    ...rides,
  ];
}

/** @type {(page: import("playwright-core").Page, screen: [number, "light" | "dark"]) => Promise<void>} */
async function show(page, [width, colorScheme]) {
  await page.setViewportSize({ width, height: 844 });
  await page.emulateMedia({ colorScheme });
}

/** @type {(page: import("playwright-core").Page) => Promise<string[]>} */
async function faults(page) {
  await page.evaluate(() => document.querySelectorAll("details").forEach((part) => (part.open = true)));
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const found = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id} at ${nodes[0].target} (${nodes.length} in all): ${nodes[0].failureSummary}`);
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  return excess > 0 ? [...found, `${excess} pixels wider than the screen`] : found;
}

async function main() {
  const pages = (await stops()).filter(([name]) => name.match(pattern));
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const page = await browser.newPage({ baseURL: origin, reducedMotion: "reduce" });
  // The park's own forms must get past its guard against other sites' forms.
  await page.goto("/");
  await page.getByRole("button", { name: "Start the ride" }).click();
  await page.waitForSelector(".ticket");
  for (const [name, address, drawn = "h1"] of pages) {
    await page.goto("about:blank");
    await page.goto(address);
    await page.waitForSelector(drawn);
    await page.evaluate(axe.source);
    await page.evaluate(() => document.fonts.ready);
    for (const screen of process.env.SCREENSHOTS ? screens : []) {
      await show(page, screen);
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${screen.join("-")}.png`, fullPage: true, caret: "initial" });
    }
    // The rides share one template, so two screens each cover both widths and both schemes.
    for (const screen of name.startsWith("ride-") ? screens.slice(0, 2) : screens) {
      await show(page, screen);
      for (const fault of await faults(page)) {
        console.log(`${name}, ${screen.join(" ")}: ${fault}`);
        process.exitCode = 1;
      }
    }
  }
  await browser.close();
  console.log(`axe-core ${axe.version} checked ${pages.length} pages.`);
}

main();
