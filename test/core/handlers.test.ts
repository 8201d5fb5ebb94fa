import { env } from "cloudflare:workers";
import { count, eq, inArray } from "drizzle-orm";
import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { db, defineRead, defineWrite, invalidField, oneRow, selectJson } from "#core";
import { createClient } from "../../client/index.ts";
import { patience, runs } from "../faults/runs.ts";
import { newAdmin } from "../support/calls.ts";
import { serving, TRIAL } from "../support/declared.ts";
import { callsDuring, connectionLost, interceptStorage } from "../support/faults.ts";
import { deployment, must, ORIGIN, send, tally, times } from "../support/http.ts";
import { asAdmin } from "../support/keys.ts";
import { lessons, lessonsWorker, seats, useLessonTables } from "../support/lessons.ts";
import { logsOf } from "../support/logs.ts";

useLessonTables();

const via = deployment({}, lessonsWorker);

async function newLesson(places) {
  const caller = await newAdmin({ via });
  const { id } = await must("POST /test-lessons", { ...caller, body: { title: "Yoga", places } });
  return { caller, id, path: `/test-lessons/${id}` };
}

const placesOf = async (id, read) =>
  (await read(db.select().from(lessons).where(eq(lessons.id, id))))[0].places;
const setPlaces = (id, places) => db.update(lessons).set({ places }).where(eq(lessons.id, id));
const setPlacesNow = (id, places) =>
  env.DB.prepare("update test_lessons set places = ? where id = ?").bind(places, id).run();

const trial = ({ key }, operation, options) =>
  send("POST /trial", { key, via: serving({ operations: [operation] }), ...options });
const writing = (handler, more) => defineWrite({ ...TRIAL, handler, ...more });
const reading = (handler) => defineRead({ ...TRIAL, handler });

describe("handlers that race", () => {
  it("seat exactly 6 of 20, and tell the rest why not", async () => {
    const { caller, path } = await newLesson(6);
    const answers = await times(20, () => send(`POST ${path}/seats`, caller));
    expect(tally(answers)).toEqual({ 201: 6, LESSON_FULL: 14 });
    expect(answers.flatMap(({ data }) => data?.number ?? []).sort()).toEqual([1, 2, 3, 4, 5, 6]);
    expect((await must(`GET ${path}`, caller)).taken).toBe(6);
  });

  it("cannot both commit when each read what the other changes", async () => {
    const [a, b] = [await newLesson(1), await newLesson(1)];
    let readers = 0;
    const closeUnlessLast = (own, other) =>
      writing(async ({ read }) => {
        const elsewhere = await placesOf(other.id, read);
        readers++;
        while (readers < 2) await scheduler.wait(1);
        if (elsewhere === 0) throw invalidField("id", "It is the last open lesson.");
        return { writes: [setPlaces(own.id, 0)], data: {} };
      });
    const answers = await Promise.all([
      trial(a.caller, closeUnlessLast(a, b)),
      trial(b.caller, closeUnlessLast(b, a)),
    ]);
    expect(tally(answers)).toEqual({ 200: 1, VALIDATION_FAILED: 1 });
  });

  it("land all of 50 increments that come through the client", { timeout: 120_000 }, async () => {
    const { caller, id, path } = await newLesson(0);
    const fetch = (url, init) => via.fetch(new Request(url, init));
    const client = createClient({ baseUrl: ORIGIN, apiKey: caller.key, fetch });
    const answers = await times(50, () => client.call("POST /test-lessons/{id}/grow", { id }));
    expect(new Set(answers.map(({ data }) => data.places)).size).toBe(50);
    expect((await must(`GET ${path}`, caller)).places).toBe(50);
  });

  it("act as if they ran in turn, whatever is repeated", patience, async () => {
    const step = fc.record({ action: fc.constantFrom("seats", "grow"), key: fc.nat(3) });
    const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { maxLength: 3 });
    const followsTheModel = fc.asyncProperty(rounds, async (history) => {
      const { caller, path } = await newLesson(1);
      const applied = { seats: new Map(), grow: new Map() };
      for (const round of history) {
        const placesBefore = 1 + applied.grow.size;
        const answers = await times(round.length, (at) =>
          send(`POST ${path}/${round[at].action}`, {
            ...caller,
            idempotencyKey: `${round[at].key}`,
          }),
        );
        for (const [at, { action, key }] of round.entries()) {
          const { data, body } = answers[at];
          if (!data) expect(body.error_code).toBe("LESSON_FULL");
          else expect(data).toEqual(applied[action].getOrInsert(key, data));
        }
        const state = await must(`GET ${path}`, caller);
        expect(state).toMatchObject({ taken: applied.seats.size, places: 1 + applied.grow.size });
        expect(state.taken).toBeLessThanOrEqual(state.places);
        if (answers.some(({ data }) => !data)) {
          expect(state.taken).toBeGreaterThanOrEqual(placesBefore);
        }
      }
    });
    await fc.assert(followsTheModel, runs(8));
  });

  it("give up after a few runs, and log which read kept changing", async () => {
    const { caller, id } = await newLesson(0);
    const handler = vi.fn(async ({ read }) => {
      await setPlacesNow(id, (await placesOf(id, read)) + 1);
      return { writes: [setPlaces(id, 99)], data: {} };
    });
    const answer = await trial(caller, writing(handler));
    expect(answer.body).toMatchObject({ error_code: "RESOURCE_BUSY", outcome: "not_applied" });
    expect(logsOf(answer)[0].cause).toContain("test_lessons");
    expect((await must(`GET /test-lessons/${id}`, caller)).places).toBe(handler.mock.calls.length);
  });
});

describe("a stored answer outranks", () => {
  const fail = (thrown) => () => {
    throw thrown;
  };
  const plan = () => ({ result: selectJson({}).from(oneRow) });

  it.each([
    ["a handler's refusal", { handler: fail(invalidField("id", "It is taken.")) }],
    ["a handler's exception", { handler: fail(new TypeError("A bug")) }],
    ["a refusal from values", { values: fail(invalidField("id", "It is past.")), plan }],
    ["an exception from values", { values: fail(new TypeError("A bug")), plan }],
    ["a value that cannot be bound", { values: () => ({ at: new Date() }), plan }],
    ["an exception from a plan", { values: () => ({}), plan: fail(new TypeError("A bug")) }],
  ])("%s", async (_, form) => {
    const caller = await newAdmin();
    const options = { idempotencyKey: "one" };
    await trial(
      caller,
      writing(() => ({ data: { id: "first" } })),
      options,
    );
    const failing = defineWrite({ ...TRIAL, ...form });
    const again = await trial(caller, failing, options);
    expect(again.body).toMatchObject({ data: { id: "first" }, meta: { replayed: true } });
    expect((await trial(caller, failing)).body.outcome).toBe("not_applied");
  });

  it("the refusal that its own write has caused, and afterCommit runs again", async () => {
    const { caller, id } = await newLesson(1);
    const afterCommit = vi.fn();
    const close = writing(
      async ({ read }) => {
        if ((await placesOf(id, read)) === 0) throw invalidField("id", "It is closed.");
        return { writes: [setPlaces(id, 0)], data: {} };
      },
      { afterCommit },
    );
    await trial(caller, close, { idempotencyKey: "one" });
    expect((await trial(caller, close, { idempotencyKey: "one" })).body.meta.replayed).toBe(true);
    expect(afterCommit).toHaveBeenCalledTimes(2);
  });
});

describe.each([
  ["write", writing],
  ["read", reading],
])("a %s handler", (kind, define) => {
  it.each([
    ["waits for it", (rows) => rows],
    ["catches its error", (rows) => rows.catch(() => [])],
    ["never waits for it", () => {}],
  ])("fails with a read that fails, if it %s", async (_, treat) => {
    const { caller, id, path } = await newLesson(1);
    const operation = define(async ({ read }) => {
      await treat(read(db.select().from(seats).where(eq(seats.lessonId, id))));
      return { data: {}, ...(kind === "write" && { writes: [setPlaces(id, 0)] }) };
    });
    const { stop } = interceptStorage((call, proceed) =>
      call.statements?.some(({ statement }) => statement.includes("test_seats"))
        ? Promise.reject(connectionLost())
        : proceed(),
    );
    const answer = await trial(caller, operation).finally(stop);
    expect(answer.body).toMatchObject({ error_code: "SERVICE_UNAVAILABLE", retryable: true });
    expect((await must(`GET ${path}`, caller)).places).toBe(1);
  });

  it.each([
    ["answers", (total) => ({ data: total })],
    ["refuses", (total) => (total === 10 ? { data: 10 } : Promise.reject(invalidField("id", "")))],
    ["breaks", (total) => (total === 10 ? { data: 10 } : Promise.reject(new Error("Impossible")))],
  ])("never %s on rows that did not stand together", async (_, conclude) => {
    const [a, b] = [await newLesson(10), await newLesson(0)];
    const operation = define(async ({ read }) => {
      const first = await placesOf(a.id, read);
      await Promise.all([setPlacesNow(a.id, 0), setPlacesNow(b.id, 10)]);
      return conclude(first + (await placesOf(b.id, read)));
    });
    expect((await trial(a.caller, operation)).data).toBe(10);
  });

  it("is stopped by a key that is revoked between its reads", async () => {
    const { caller, id } = await newLesson(1);
    const operation = define(async ({ read }) => {
      await placesOf(id, read);
      await asAdmin(`POST /keys/${caller.id}/revoke`);
      return { data: await placesOf(id, read).catch(() => 0) };
    });
    expect((await trial(caller, operation)).body.error_code).toBe("API_KEY_REVOKED");
  });
});

describe("trips to D1", () => {
  const one = (read) =>
    read(
      db
        .select({ all: count() })
        .from(seats)
        .where(inArray(seats.id, ["x"])),
    );
  const READS = {
    "no read": () => {},
    "one read": one,
    "reads that start together": (read) => Promise.all([one(read), one(read), one(read)]),
    "two reads in turn": (read) => one(read).then(() => one(read)),
  };

  it.each([
    ["write", "no read", 1],
    ["write", "one read", 2],
    ["write", "reads that start together", 2],
    ["write", "two reads in turn", 3],
    ["read", "no read", 1],
    ["read", "one read", 1],
    ["read", "reads that start together", 1],
    ["read", "two reads in turn", 3],
  ])("a %s with %s makes %i", async (kind, reads, trips) => {
    const caller = await newAdmin();
    await must("GET /me", caller);
    const operation = (kind === "write" ? writing : reading)(async ({ read }) => {
      await READS[reads](read);
      return { data: {} };
    });
    const calls = await callsDuring(async () => {
      expect((await trial(caller, operation)).status).toBe(200);
    });
    expect(calls.filter(({ target }) => target === "d1")).toHaveLength(trips);
  });
});
