import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "../support/processes.js";
import { breaksBetween } from "./breaks.js";
import { readSurface } from "./surface.js";

const json = (path) => JSON.parse(readFileSync(inProject(`test/promises/${path}`), "utf8"));
const releases = readdirSync(inProject("test/promises/released")).map((name) => json(`released/${name}`));

test("every released command, flag, route, field, export and key is still there, and means the same", async () => {
  const now = await readSurface(inProject(""));
  expect(releases.flatMap((release) => breaksBetween(release, now, json("reworded.json")))).toEqual([]);
});

const route = ({ openapi }, path) => openapi.paths[`/control/${path}`];
const schemaOf = ({ content }) => content["application/json"].schema;
const newEndpoint = (surface) => schemaOf(route(surface, "endpoints").post.requestBody);
const clock = (surface) => schemaOf(route(surface, "clock").get.responses[200]);

function breaksAfter(change) {
  const changed = structuredClone(releases[0]);
  change(changed);
  return breaksBetween(releases[0], changed);
}

test.each([
  ["a removed command", ({ help }) => delete help["hookladder clock next"]],
  ["a removed flag", ({ help }) => delete help["hookladder pay"]["--count <value>"]],
  ["another default", ({ help }) => Object.assign(help["hookladder pay"], { "--mode <value>": "(default: live)" })],
  ["a removed route", (surface) => delete route(surface, "clock").patch],
  ["a removed filter", (surface) => route(surface, "deliveries").get.parameters.pop()],
  ["a newly required field", (surface) => newEndpoint(surface).required.push("url")],
  ["a removed choice", (surface) => newEndpoint(surface).properties.mode.enum.pop()],
  ["a new limit", (surface) => Object.assign(newEndpoint(surface).properties.name, { pattern: "^a" })],
  ["a lower limit", (surface) => schemaOf(route(surface, "payments").post.requestBody).properties.amount.maximum--],
  ["an answer's field made optional", (surface) => clock(surface).required.pop()],
  [
    "an answer's field of another type",
    (surface) => Object.assign(clock(surface).properties.speed, { type: "string" }),
  ],
  ["a removed export", ({ library }) => delete library.values.listen],
  ["a removed type", ({ library }) => delete library.types.Delivery],
  ["a removed config key", ({ library }) => delete library.simulatorOptions.ladder],
  ["a removed scenario key", ({ scenario }) => delete scenario.properties.start],
])("%s is a break", (_, change) => {
  expect(breaksAfter(change)).toHaveLength(1);
});

test("additions are no break", () => {
  const breaks = breaksAfter((surface) => {
    surface.help["hookladder pay"]["--new"] = "a new flag";
    surface.library.values.more = "function";
    newEndpoint(surface).properties.note = { type: "string" };
    newEndpoint(surface).properties.mode.enum.push("staging");
    clock(surface).required.push("zone");
  });
  expect(breaks).toEqual([]);
});
