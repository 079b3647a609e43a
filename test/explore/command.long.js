import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plainApp, project, shop } from "../support/projects.js";

const QUICK = ["--seed", "1", "--skip", "kills,restarts"];
const faulty = (FAULT, { env, ...more } = {}) =>
  project(plainApp({ env: { FAULT, ...env }, effect_timeout: "2s", ...more }));

async function json(folder, ...words) {
  const { code, stdout } = await folder.explore("--json", ...words).ended;
  return { code, ...JSON.parse(stdout) };
}

test("a find is told in words, and its file holds no secret and replays", async () => {
  const folder = faulty("forgets", { secret: "whsec_kept_out" });
  const { code, stdout } = await folder.explore("--seed", "1", "--bail", "--junit", "out.xml").ended;
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/FAIL +the search +Order a was fulfilled twice: paid.*(killed|restarted).*\.\n/),
  ]);
  expect(stdout).toMatch(/Seed 1: \d+ schedules?, \d+ orders?, \d+ kills?/);
  const [, file] = /Repeat +hookladder test (.*)/.exec(stdout);
  expect(folder.read(file)).not.toMatch(/whsec|secret|localhost/);
  expect(folder.read("out.xml")).toMatch(/<failure message="Order a was fulfilled twice/);
  const replay = await folder.test(file).ended;
  expect([replay.code, replay.stdout + replay.stderr]).toEqual([
    1,
    expect.stringContaining("Order a was fulfilled twice."),
  ]);
});

test("what the config doesn't allow is listed as not tried", async () => {
  const { code, ok, runs, not_tried } = await json(faulty(""), ...QUICK, "--runs", "3");
  expect([code, ok, runs, not_tried.map(({ id }) => id)]).toEqual([
    0,
    true,
    3,
    ["outages", "kills", "restarts", "invariant"],
  ]);
});

test("an application that keeps its orders in memory isn't killed", async () => {
  const { ok, covered, not_tried } = await json(
    faulty("", { env: { DATABASE: ":memory:" } }),
    "--seed",
    "1",
    "--runs",
    "30",
  );
  expect([ok, covered.kills + covered.restarts]).toEqual([true, 0]);
  expect(not_tried).toContainEqual(expect.objectContaining({ id: "kills", needs: "storage" }));
});

test("a handler that refuses everything for a moment of real time raises no alarm", async () => {
  expect(await json(faulty("pauses", { effect_timeout: "30s" }), ...QUICK, "--runs", "12")).toMatchObject({
    code: 0,
    failures: [],
  });
});

test("an order that is paid late may have a state of its own", async () => {
  const { failures, covered } = await json(faulty("notes-lateness"), ...QUICK, "--runs", "12");
  expect([failures, covered.late_payments > 0]).toEqual([[], true]);
});

test("an application that dies is one finding, with its output", async () => {
  const { code, failures, runs } = await json(faulty("dies", { secret: "whsec_kept_out" }), ...QUICK, "--runs", "12");
  expect([code, runs, failures]).toEqual([
    1,
    12,
    [expect.objectContaining({ kind: "died", steps: 3, reproduced: 5, summary: "The application died: failed." })],
  ]);
  expect(failures[0].output.join("\n")).toContain("Error: no such thing");
  expect(JSON.stringify(failures)).not.toContain("whsec_kept_out");
});

test("a failure that needs what earlier schedules left is written so that a fresh start shows it", async () => {
  const folder = faulty("wears-out");
  const {
    failures: [{ file, kind }],
  } = await json(folder, ...QUICK, "--bail", "--shrink-for", "3s");
  expect([kind, (await folder.test(file).ended).code]).toEqual(["doubled", 1]);
});

test("books that stay out are blamed on the schedule that put them out, and on no later one", async () => {
  const folder = faulty("spoils-books", { env: { DATABASE: "shop.db" }, invariant: "GET /books" });
  const { failures, runs } = await json(folder, ...QUICK, "--runs", "12");
  expect([runs, failures]).toEqual([12, [expect.objectContaining({ kind: "invariant", minimal: false, repeats: 0 })]]);
  expect(JSON.stringify(parse(readFileSync(failures[0].file, "utf8")).steps)).toContain("failed");

  const again = await json(folder, ...QUICK, "--runs", "2");
  expect(again.failures.map(({ summary }) => summary)).toEqual(["The invariant doesn't hold even before any payment."]);
  expect(readdirSync(join(folder.cwd, ".hookladder/found"))).toHaveLength(2);
});

test("a probe that breaks is exit 3, and no finding", async () => {
  const { code, ok, failures, error } = await json(faulty("probe-breaks"), ...QUICK);
  expect([code, ok, failures, error.message]).toEqual([3, false, [], expect.stringContaining("answered 500: no more")]);
});

test("an application that takes no payment at all ends the search at once", async () => {
  const { code, runs, stopped } = await json(faulty("", { env: { SECRET: "another" } }));
  expect([code, runs, stopped]).toEqual([1, 0, expect.stringContaining("Even a plain payment goes wrong")]);
});

test("Ctrl-C prints what has been found", async () => {
  const searching = faulty("ships-anything").explore(...QUICK, "--for", "1h");
  await searching.printed(/Repeating a failure/);
  const { code, stdout } = await searching.stop("SIGINT");
  expect([code, stdout]).toEqual([130, expect.stringMatching(/fulfilled without being paid.*Interrupted/s)]);
});

test.each([
  [["--seed", "abc"], '--seed: "abc" is not a whole number'],
  [["--seed", "4294967296"], "--seed: must be a whole number from 0 to 4294967295"],
  [["--runs", "0"], "--runs: must be a whole number from 1"],
  [["--for", "soon"], "--for:"],
  [["--runs", "5", "--for", "1m"], "Give one of them"],
  [["--skip", "kils"], "kills"],
  [["--out", "case.yaml"], "is a file"],
])("%j is refused", async (words, cause) => {
  expect(await faulty("").explore(...words).ended).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test("without a probe it says what is needed", async () => {
  expect(await faulty("", { probe: undefined }).explore().ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs app.database, or app.probe"),
  });
});

test("a reconcile step before a heal says what is missing", async () => {
  const { code, stdout } = await project(plainApp(), { steps: ["pay", "kill", "reconcile"] }).test("case.yaml").ended;
  expect([code, stdout]).toEqual([3, expect.stringContaining("Add a heal step")]);
});

test("a step that overlaps a crash asks nothing of the dying application", async () => {
  const steps = [{ fault: { kind: "crash" } }, { pay: {}, wait: false }, "pay", "heal", "reconcile"];
  expect((await project(plainApp(), { repeat: 5, steps }).test("case.yaml").ended).code).toBe(0);
});

test("a second fulfilment that comes seconds after its schedule is found, and its file waits for it", async () => {
  const folder = faulty("reruns-late", { settle: "10ms", effect_timeout: "20s" });
  const { code, failures } = await json(folder, "--seed", "3", "--runs", "15", "--skip", "kills", "--bail");
  expect([code, failures.map(({ kind }) => kind)]).toEqual([1, ["doubled"]]);
  expect(parse(readFileSync(failures[0].file, "utf8")).steps.at(-1)).toEqual({
    reconcile: { after: expect.any(String) },
  });
  expect((await folder.test(failures[0].file).ended).code).toBe(1);
});

test("Ctrl-C during a restart with the database down still repairs it, and reports", async () => {
  const app = shop("inline");
  const start = `if [ -e slow ]; then rm slow; touch starting; sleep 600; fi; ${app.start}`;
  const steps = ["break", { exec: "touch slow" }, "restart"];
  const folder = project({ ...app, start }, { steps });
  const running = folder.test("case.yaml", "--allow-exec");
  await expect.poll(() => folder.read("starting"), { timeout: 60_000 }).toBe("");
  const { code, stdout, stderr } = await running.stop("SIGINT");
  expect([code, stdout, stderr]).toEqual([
    130,
    expect.stringContaining("Interrupted"),
    expect.not.stringContaining("app.repair"),
  ]);
});
