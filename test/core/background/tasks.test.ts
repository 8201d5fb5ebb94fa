import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { sql } from "drizzle-orm";
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import * as z from "zod";
import {
  defineTask,
  defineWrite,
  fields,
  flag,
  INVALID_TRANSITION,
  list,
  oneRow,
  refuseIf,
  selectJson,
  TaskError,
  text,
} from "#core";
import { TaskRunner } from "../../../src/index.ts";
import { runCron } from "../../support/cron.ts";
import { callsDuring, connectionLost, interceptStorage } from "../../support/faults.ts";
import { deployment, send, times } from "../../support/http.ts";
import { adminKey, asAdmin, tryAsAdmin } from "../../support/keys.ts";
import { backUp } from "../../support/restore.ts";
import { soon, startRunner, stopRunnerClock } from "../../support/runner.ts";
import { clearMarks, described, dropMarks, mark, marked, workerOf } from "./workshop.ts";

/** The outside service: every call that it got, and how it answers each name. */
let calls;
let answers;
let held;

const chore = defineTask({
  id: "chore",
  input: z.object({
    name: z.string(),
    urgent: z.boolean().optional(),
    tags: z.array(z.string()).optional(),
  }),
  timeoutSeconds: 10,
  giveUpAfterSeconds: 600,
  async run({ input, idempotencyKey, attempt }) {
    calls.push({ ...input, idempotencyKey, attempt });
    while (held.has(input.name)) await scheduler.wait(5);
    await answers[input.name]?.(attempt);
    return `${input.name} done`;
  },
  onResult: ({ result }) => ({ writes: [mark(result)] }),
  onError: ({ input, gaveUp }) =>
    gaveUp ? { writes: [mark(`${input.name} gave up`)] } : undefined,
});

const stuck = defineTask({
  id: "stuck",
  input: z.object({}),
  timeoutSeconds: 0.05,
  run: ({ signal }) =>
    new Promise(() => signal.addEventListener("abort", () => calls.push("abort"))),
  onError() {
    throw new Error("A mistake in onError");
  },
});

const refused = INVALID_TRANSITION({ detail: "It was refused.", advice: "Leave it." });
const optional = (description) => text(description, { max: 50 }).optional();

const worker = workerOf({
  tasks: [chore, stuck],
  operations: [
    defineWrite({
      ...described,
      id: "askFor",
      route: "POST /chores",
      input: fields({
        names: list("Chores", text("A name", { max: 50 }), { min: 1, max: 200 }).default([]),
        lane: optional("A lane"),
        at: optional("A time"),
        refuse: flag("Whether a guard refuses it").optional(),
        stuck: flag("Whether to ask for a task that never ends").optional(),
      }),
      output: z.object({}),
      problems: [refused],
      handler: ({ input: { names, lane, at, ...input } }) => ({
        guards: [input.refuse && refuseIf(sql`true`, refused)],
        writes: [
          ...names.map((name) => chore.enqueue({ name }, { lane, at })),
          input.stuck && stuck.enqueue({}),
        ],
        data: {},
      }),
    }),
    defineWrite({
      ...described,
      id: "planFor",
      route: "POST /planned-chores",
      input: fields({ name: text("A name", { max: 50 }), at: text("A time", { max: 50 }) }),
      output: z.object({ name: z.string() }),
      values: (input) => ({ ...input, urgent: true, tags: ["a", "b"] }),
      plan: (v) => ({
        writes: [
          chore.enqueue(
            { name: v.name, urgent: v.urgent, tags: v.tags },
            { at: v.at, lane: "one" },
          ),
        ],
        result: selectJson({ name: v.name }).from(oneRow),
      }),
    }),
  ],
});
const via = deployment({}, worker);

const ask = (body, options) => tryAsAdmin("POST /chores", body, { via, ...options });
const pending = () => asAdmin("GET /tasks?status=pending&limit=100");
const failed = () => asAdmin("GET /tasks");
const called = () => calls.map(({ name }) => name);
const keysUsed = () => new Set(calls.map(({ idempotencyKey }) => idempotencyKey));
const secondsTo = ({ run_at }) => (Date.parse(run_at) - Date.now()) / 1000;
const fail = (error = new Error("No")) => Promise.reject(error);

let clock;
let runner;
beforeEach(async () => {
  [calls, answers, held] = [[], {}, new Set()];
  await clearMarks();
  await adminKey();
  clock = stopRunnerClock();
  runner = await startRunner({ tasks: [chore, stuck], settings: { STORAGE_TIMEOUT_MS: 1000 } });
  onTestFinished(() => held.clear());
});
afterAll(dropMarks);

/** Once a task that was asked for later has finished, the runner has seen all that came before. */
async function letRunnerLook() {
  const name = crypto.randomUUID();
  await ask({ names: [name] });
  await soon(marked).toContain(`${name} done`);
  calls = calls.filter((call) => call.name !== name);
  await env.DB.prepare("delete from marks where name = ?").bind(`${name} done`).run();
}

describe("enqueueing", () => {
  it("makes one task of a write that is repeated, and none of one that is refused", async () => {
    expect((await ask({ names: ["refused"], refuse: true })).status).toBe(409);
    const idempotencyKey = crypto.randomUUID();
    await times(5, () => ask({ names: ["a"] }, { idempotencyKey }));
    await soon(pending).toEqual([]);
    expect(calls).toEqual([
      { name: "a", attempt: 1, idempotencyKey: expect.stringMatching(/^task_/) },
    ]);
    expect(await marked()).toEqual(["a done"]);
  });

  it("costs a write that asks for no task nothing", async () => {
    await ask({});
    const made = await callsDuring(() => ask({}));
    expect(made.map(({ method }) => method)).not.toContain("wake");
    expect(JSON.stringify(made)).not.toContain("tasks");
  });

  it("works from a plan, with each call's own input, key and time", async () => {
    const inAnHour = new Date(Date.now() + 3_600_000);
    const withOffset = new Date(+inAnHour - 5 * 3_600_000).toISOString().replace("Z", "-05:00");
    for (const name of ["a", '["b"]']) {
      await tryAsAdmin("POST /planned-chores", { name, at: withOffset }, { via });
    }
    expect(await pending()).toMatchObject([{ run_at: null }, { run_at: inAnHour.toISOString() }]);
    await clock.advance(3600);
    await soon(marked).toEqual(["a done", '["b"] done']);
    expect(calls[0]).toMatchObject({ name: "a", urgent: true, tags: ["a", "b"] });
    expect(keysUsed().size).toBe(2);
  });

  it("holds a delayed task until its time, and then needs no wake", async () => {
    await ask({ names: ["later"], at: new Date(Date.now() + 500_000).toISOString() });
    await letRunnerLook();
    await clock.advance(499);
    await letRunnerLook();
    expect(calls).toEqual([]);
    await clock.advance(1);
    await soon(marked).toEqual(["later done"]);
  });
});

describe("lanes", () => {
  it("run one task at a time, in the order of their commits", async () => {
    const namesIn = (lane) => [1, 2, 3, 4, 5, 6].map((n) => `${lane}${n}`);
    await times(4, async (index) => {
      const lane = "abcd"[index];
      await ask({ names: namesIn(lane).slice(0, 3), lane });
      for (const name of namesIn(lane).slice(3)) await ask({ names: [name], lane });
    });
    await soon(pending).toEqual([]);
    const done = Object.groupBy(await marked(), (name) => name[0]);
    for (const lane of "abcd") expect(done[lane]).toEqual(namesIn(lane).map((n) => `${n} done`));
    expect(calls).toHaveLength(24);
  });

  it("do not wait for another lane's tasks that hang or fail", async () => {
    const hanging = Array.from({ length: 20 }, (_, n) => `hangs ${n}`);
    held = new Set(["first", ...hanging]);
    answers.fails = () => fail();
    await ask({ names: hanging });
    await ask({ names: ["first", "behind first"], lane: "a" });
    await ask({ names: ["fails", "behind fails"], lane: "b" });
    await ask({ names: ["free", "behind free"], lane: "c" });
    await soon(marked).toEqual(["free done", "behind free done"]);
    expect(called().filter((name) => name.startsWith("behind"))).toEqual(["behind free"]);
  });
});

describe("a task that fails", () => {
  it("backs off with jitter under one key, and gives up at its deadline", async () => {
    answers.a = () => fail();
    await ask({ names: ["a"] });
    let waited = 0;
    for (let tries = 1; waited < 600 - 0.0005; tries++) {
      await soon(pending).toMatchObject([{ failed_tries: tries, last_error: "Error: No" }]);
      const wait = secondsTo((await pending())[0]);
      expect(wait).toBeLessThanOrEqual(2 ** (tries - 1));
      expect(wait).toBeGreaterThanOrEqual(Math.min(2 ** (tries - 2), 600 - waited) - 0.002);
      waited += wait;
      await clock.advance(wait);
    }
    await soon(failed).toMatchObject([{ status: "failed", input: { name: "a" }, run_at: null }]);
    expect(await marked()).toEqual(["a gave up"]);
    expect(keysUsed().size).toBe(1);
    expect(calls.map(({ attempt }) => attempt)).toEqual(calls.map((_, index) => index + 1));
  });

  it("does not come back together with those that failed with it", async () => {
    answers.a = () => fail();
    await ask({ names: Array(10).fill("a") });
    await soon(pending).toMatchObject(Array(10).fill({ failed_tries: 1 }));
    expect(new Set((await pending()).map(secondsTo)).size).toBeGreaterThan(4);
  });

  it("waits as long as it asks to", async () => {
    answers.a = () => fail(new TaskError("Busy", { retryAfterSeconds: 90 }));
    await ask({ names: ["a"] });
    await soon(pending).toMatchObject([{ failed_tries: 1 }]);
    expect(secondsTo((await pending())[0])).toBe(90);
  });

  it("is cut off at its time-out, and backs off even if onError throws", async () => {
    await ask({ stuck: true });
    await soon(pending).toMatchObject([
      { failed_tries: 1, last_error: "TaskError: The try ran out of time" },
    ]);
    expect(calls).toEqual(["abort"]);
  });

  it.each([
    ["retry", ["a gave up", "a done", "b done"]],
    ["discard", ["a gave up", "b done"]],
  ])("holds its lane once it has given up, until an admin's %s", async (action, expected) => {
    answers.a = () => fail(new TaskError("Declined", { giveUp: true }));
    await ask({ names: ["a", "b"], lane: "one" });
    await soon(failed).toMatchObject([{ last_error: "TaskError: Declined", lane: "one" }]);
    await letRunnerLook();
    const [[a], [b]] = [await failed(), await pending()];
    expect(called()).toEqual(["a"]);
    expect((await tryAsAdmin(`POST /tasks/${b.id}/${action}`)).status).toBe(409);

    answers = {};
    await asAdmin(`POST /tasks/${a.id}/${action}`);
    await soon(marked).toEqual(expected);
    expect(keysUsed()).toEqual(new Set([a.id, b.id]));
    expect((await tryAsAdmin(`POST /tasks/${a.id}/${action}`)).status).toBe(404);
  });
});

describe("the runner", () => {
  it("starts nothing under MAINTENANCE, and goes on by itself afterwards", async () => {
    runner.changeSettings({ MAINTENANCE: "true" });
    await ask({ names: ["a"] });
    await clock.advance(60);
    expect(calls).toEqual([]);
    runner.changeSettings({ MAINTENANCE: "false" });
    await clock.advance(10);
    await soon(marked).toEqual(["a done"]);
  });

  it("commits once when it forgets a running task and starts it again", async () => {
    held.add("a");
    await ask({ names: ["a", "b"], lane: "one" });
    await soon(called).toEqual(["a"]);
    await clock.advance(0);
    await evictDurableObject(env.TASKS.getByName("dispatcher"));
    await clock.advance(5);
    await soon(called).toEqual(["a", "a"]);
    held.clear();
    await soon(pending).toEqual([]);
    await letRunnerLook();
    expect(await marked()).toEqual(["a done", "b done"]);
    expect(keysUsed().size).toBe(2);
  });

  it("commits nothing for a task that a restore undid, and loses none that took its place", async () => {
    const restore = await backUp();
    held = new Set(["undone", "new"]);
    await ask({ names: ["undone"], lane: "one" });
    await soon(called).toEqual(["undone"]);
    await restore();
    await ask({ names: ["new", "next"], lane: "one" });
    await soon(called).toEqual(["undone", "new"]);
    held.delete("undone");
    await letRunnerLook();
    expect(await pending()).toHaveLength(2);
    held.clear();
    await soon(marked).toEqual(["new done", "next done"]);
  });

  it("runs again, under its key, a task whose completion a restore undid", async () => {
    held.add("a");
    await ask({ names: ["a"] });
    const restore = await backUp();
    held.clear();
    await soon(marked).toEqual(["a done"]);
    await restore();
    await runCron();
    await soon(marked).toEqual(["a done"]);
    expect(called()).toEqual(["a", "a"]);
    expect(keysUsed().size).toBe(1);
  });

  it("runs 100 of a kind at once, five to an object, within the free plan's 50 queries", async () => {
    const loads = new Map();
    const { start } = TaskRunner.prototype;
    vi.spyOn(TaskRunner.prototype, "start").mockImplementation(function (rows) {
      loads.set(this, (loads.get(this) ?? 0) + rows.length);
      return start.call(this, rows);
    });
    held.add("a");
    await ask({ names: Array(110).fill("a") });
    await soon(() => calls.length).toBe(100);
    expect([...loads.values()]).toEqual(Array(20).fill(5));

    const { calls: made } = interceptStorage();
    held.clear();
    await soon(marked).toHaveLength(110);
    // Each try is one query and one wake, and a wake at most one look.
    const count = (isCounted) => made.filter(isCounted).length;
    const isLook = ({ statements }) => statements?.at(-1).statement.includes("min(");
    expect(count((call) => call.target === "d1" && !isLook(call))).toBeLessThanOrEqual(110);
    expect(count(isLook)).toBeLessThanOrEqual(count(({ method }) => method === "wake"));
  });
});

describe("a fault at any call to storage", () => {
  const FAULTS = {
    "before it takes effect": () => Promise.reject(connectionLost()),
    "after it takes effect": (proceed) => proceed().then(() => Promise.reject(connectionLost())),
    "that takes effect late": (proceed) => {
      scheduler
        .wait(30)
        .then(proceed)
        .catch(() => {});
      return Promise.reject(connectionLost());
    },
  };

  /** A lane of two, whose first fails once. Returns whether it had as many calls as `point`. */
  async function runWithFault(point, fault, length) {
    calls = [];
    await clearMarks();
    answers.a = (attempt) => attempt === 1 && fail();
    let seen = 0;
    const isRunners = ({ method, statements }) =>
      /wake|start/.test(method) ||
      /"tasks"|task chore/.test(JSON.stringify(statements).replaceAll("\\", ""));
    const { stop } = interceptStorage((call, proceed) => {
      const index = isRunners({ statements: [], ...call }) ? seen++ : -1;
      return index >= point && index < point + length ? fault(proceed) : proceed();
    });

    const request = { key: await adminKey(), via, body: { names: ["a", "b"], lane: "one" } };
    const idempotencyKey = crypto.randomUUID();
    await soon(() => send("POST /chores", { ...request, idempotencyKey })).toMatchObject({
      status: 200,
    });
    const left = () => env.DB.prepare("select count(*) as n from tasks").first("n");
    // Time passes, with a cron, whenever nothing has happened for a while.
    for (let round = 0, before = -1; round < 300 && (await left()) > 0; round++) {
      await scheduler.wait(40);
      if (seen === before) {
        vi.setSystemTime(Date.now() + 20_000);
        await runner.wake().catch(() => {});
      }
      before = seen;
    }
    stop();

    const why = `at call ${point}`;
    expect(await marked(), why).toEqual(["a done", "b done"]);
    const keys = new Set(calls.map(({ name, idempotencyKey }) => name + idempotencyKey));
    expect(keys.size, why).toBe(2);
    return seen > point;
  }

  it.each(
    Object.keys(FAULTS).flatMap((name) => [
      [name, 1],
      [name, 3],
    ]),
  )(
    "%s, %i in a row, loses no task and commits each once",
    { timeout: 120_000 },
    async (name, length) => {
      let point = 0;
      while (await runWithFault(point, FAULTS[name], length)) point++;
      expect(point).toBeGreaterThan(10);
    },
  );
});
