import { env } from "cloudflare:workers";
import { sql } from "drizzle-orm";
import { describe, expect, it, vi } from "vitest";
import * as z from "zod";
import {
  accounts,
  choice,
  db,
  defineApi,
  defineProblem,
  defineWrite,
  fields,
  newId,
  refuseIf,
  text,
} from "#core";
import { api } from "../../src/app.ts";
import { GATHER_MS } from "../../src/core/idempotency/group.ts";
import { createWorker } from "../../src/worker.ts";
import { FAILURES, land } from "../faults/failures.ts";
import { stopClock } from "../support/clock.ts";
import { commitsIn, interceptStorage } from "../support/faults.ts";
import { deployment, send, tally, times } from "../support/http.ts";
import { BUSY, newKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";

const refused = defineProblem({ code: "REFUSED", status: 409, message: "No.", advice: "Stop." });

const addName = defineWrite({
  id: "addName",
  route: "POST /names",
  scope: null,
  summary: "Add a name",
  description: "Call this to add a name.",
  input: fields({
    name: text("A name", { max: 100 }),
    flaw: choice("What goes wrong", ["refusal", "bad_sql"]).optional(),
  }),
  output: z.object({ name: z.string() }),
  problems: [refused],
  handler: ({ input: { name, flaw }, now }) => ({
    guards: [refuseIf(sql`${flaw === "refusal"}`, refused)],
    writes: [
      db.insert(accounts).values({
        id: newId("acct"),
        name,
        createdAt: flaw === "bad_sql" ? sql`nonsense(1)` : now,
      }),
    ],
    data: { name },
  }),
});
const worker = createWorker(defineApi({ ...api, resources: [{ operations: [addName] }] }));

const isScreening = ({ statements = [] }) =>
  statements.length > 1 &&
  statements.every(({ statement }) => statement.startsWith("select 1 where"));

let lastStart = Date.now();

/** Writes that arrive together while a slow commit is in flight, long after any refusal. */
async function scene(via = deployment({}, worker)) {
  lastStart += 10_000;
  stopClock(lastStart);
  const { key } = await newKey({ rate_limit: BUSY });
  const prefix = crypto.randomUUID();
  const write = (n, flaw?) =>
    send("POST /names", {
      key,
      via,
      idempotencyKey: `${prefix} ${n}`,
      body: { name: `${prefix} ${n}`, flaw },
    });
  // Uses up short leases, until one covers a whole group.
  for (let call = 0; call < 30; call++) await send("GET /me", { key });

  async function together(flaws, around = (_, proceed) => proceed()) {
    let isHeld;
    let isDone = false;
    const { calls, stop } = interceptStorage(async (call, proceed) => {
      if (isHeld || !call.writes) return around(call, proceed);
      isHeld = true;
      while (!isDone) await scheduler.wait(1);
      return proceed();
    });
    const slow = write(`slow ${crypto.randomUUID()}`);
    while (!isHeld) await scheduler.wait(1);
    const answers = await times(flaws.length, (n) => write(n, flaws[n]));
    isDone = true;
    await slow;
    stop();
    return { answers, calls };
  }

  async function stored() {
    const names = env.DB.prepare("select name from accounts where name glob ? order by name");
    const { results } = await names.bind(`${prefix} [0-9]`).all();
    return results.map(({ name }) => Number(name.at(-1)));
  }
  return { prefix, write, together, stored };
}

const SIX = Array(6).fill(undefined);

it("sends a lone commit at once", async () => {
  const { write } = await scene();
  const wait = vi.spyOn(scheduler, "wait");
  const answer = await write(0);
  expect(answer.status).toBe(200);
  expect(wait).not.toHaveBeenCalled();
  expect(logsOf(answer)[0].group_size).toBeUndefined();
});

it("commits a group in one batch, without waiting for the one in flight", async () => {
  const { prefix, together, stored } = await scene();
  const { answers, calls } = await together(SIX);
  expect(calls.map(commitsIn).filter(Boolean)).toEqual([1, 6]);
  expect(await stored()).toEqual([0, 1, 2, 3, 4, 5]);
  for (const [n, answer] of answers.entries()) {
    expect(answer.data).toEqual({ name: `${prefix} ${n}` });
    expect(logsOf(answer)).toMatchObject([{ status: 200, operation: "addName", group_size: 6 }]);
  }
});

it.each([
  ["refusal", "REFUSED"],
  ["bad_sql", "INTERNAL_ERROR"],
])("fails no other member for one's %s", async (flaw, code) => {
  const { together, stored } = await scene();
  const { answers } = await together(SIX.with(2, flaw));
  expect(tally(answers)).toEqual({ 200: 5, [code]: 1 });
  expect(answers[2].body.outcome).toBe("not_applied");
  expect(await stored()).toEqual([0, 1, 3, 4, 5]);
  expect(logsOf(answers[0])[0].cause).toBeUndefined();
});

it("screens out refusals and replays once it has met one, and still groups the rest", async () => {
  const { write, together, stored } = await scene();
  await write(0);
  await write(9, "refusal");
  const { answers, calls } = await together(SIX.with(2, "refusal"));
  expect(calls.map(commitsIn).filter(Boolean)).toEqual([1, 4]);
  expect(answers[0].body.meta.replayed).toBe(true);
  expect(answers[2].body).toMatchObject({ error_code: "REFUSED", outcome: "not_applied" });
  expect(await stored()).toEqual([0, 1, 3, 4, 5]);
});

const overloaded = () => Promise.reject(new Error("D1_ERROR: D1 DB exceeded its CPU time limit"));

describe.each([
  ["batch", (call) => commitsIn(call) > 1],
  ["screening", isScreening],
])("when a group's %s", (point, isStruck) => {
  it.each(Object.entries({ ...FAILURES, "is too much for D1": overloaded }))(
    "%s, each member is written once and told the truth",
    async (_, fail) => {
      const { write, together, stored } = await scene();
      if (point === "screening") await write(9, "refusal");
      const stragglers = [];
      const { answers, calls } = await together(SIX, (call, proceed) =>
        isStruck(call) ? fail(proceed, stragglers) : proceed(),
      );
      await land(stragglers);

      expect(calls.some(isStruck)).toBe(true);
      expect(tally(answers)).toEqual({ 200: 6 });
      expect(answers.some(({ body }) => body.meta.replayed)).toBe(false);
      expect(await stored()).toEqual([0, 1, 2, 3, 4, 5]);
    },
  );
});

it("refuses no member while its group may still commit", async () => {
  const { together } = await scene();
  const { answers } = await together(SIX.with(2, "refusal"), (call, proceed) =>
    commitsIn(call) > 1 ? FAILURES["fails before it takes effect"]() : proceed(),
  );
  expect(tally(answers)).toEqual({ 200: 5, SERVICE_UNAVAILABLE: 1 });
  expect(answers[2].body.outcome).toBe("unknown");
});

it("lets the members go on alone if their sender stalls, and its late batch does nothing", async () => {
  const { together, stored } = await scene(deployment({ STORAGE_TIMEOUT_MS: "300" }, worker));
  const wait = scheduler.wait.bind(scheduler);
  // The sender's pause to gather, which now ends only when the other five are written.
  vi.spyOn(scheduler, "wait").mockImplementation(async (ms) => {
    if (ms !== GATHER_MS) return wait(ms);
    scheduler.wait.mockRestore();
    while ((await stored()).length < 5) await wait(20);
  });
  const { answers, calls } = await together(SIX);

  expect(calls.map(commitsIn).filter(Boolean).indexOf(6)).toBeGreaterThan(5);
  expect(tally(answers)).toEqual({ 200: 6 });
  expect(await stored()).toEqual([0, 1, 2, 3, 4, 5]);
});

it("says unknown to each member while storage stays down, and replays once it is back", async () => {
  const { write, together, stored } = await scene();
  let isDown = false;
  const { answers } = await together(SIX, (call, proceed) => {
    if (isDown) return FAILURES["fails before it takes effect"]();
    isDown = commitsIn(call) > 1;
    return isDown ? FAILURES["fails after it took effect"](proceed) : proceed();
  });
  for (const [n, { body }] of answers.entries()) {
    expect(body).toMatchObject({ error_code: "SERVICE_UNAVAILABLE", outcome: "unknown" });
    expect((await write(n)).body.meta.replayed).toBe(true);
  }
  expect(await stored()).toEqual([0, 1, 2, 3, 4, 5]);
});
