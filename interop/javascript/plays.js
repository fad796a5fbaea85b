// What the JavaScript clients share: they make each play's moves, and print what they saw.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export const parkUrl = process.env.PARK_URL;
export const plays = JSON.parse(readFileSync(process.env.PLAYS, "utf8"));

/**
 * Prints one ride for check_rides.py, which judges it.
 * @param {string} route
 * @param {any[]} views
 * @param {string} token
 */
export function report(route, views, token) {
  const { runId, verdict, rating } = views.at(-1);
  const seen = views.slice(0, -1).map((view) => view.observation);
  console.log(JSON.stringify({ route, runId, seen, verdict, rating, token }));
}

/**
 * @param {string} route
 * @param {(command: object) => Promise<any>} send delivers one command, and returns the data of its Task
 */
export async function rideA2A(route, send) {
  const { rides } = await send({ skill: "list_rides" });
  const short = rides.filter((ride) => ride.engine === 1);
  assert.deepEqual(short.map((ride) => ride.id), plays.map((play) => play.start.rideId));
  for (const play of plays) {
    const runs = [(await send({ skill: "start_ride", ...play.start })).run];
    for (const action of play.actions) {
      runs.push((await send({ skill: "act", runId: runs[0].runId, action })).run);
    }
    report(route, runs, runs.at(-1).scorecardToken);
  }
}

/**
 * @template T
 * @param {AsyncIterable<T>} stream
 * @returns {Promise<T>}
 */
export async function onlyEvent(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  assert.equal(events.length, 1);
  return events[0];
}
