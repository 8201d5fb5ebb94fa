// Behaviour that no real operation has, on operations declared here.
import { eq, sql } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { api } from "../../src/app.ts";
import { accounts } from "../../src/core/access/tables.ts";
import { choice, fields, text } from "../../src/core/input/fields.ts";
import { defineRead } from "../../src/core/operations/read.ts";
import { defineWrite } from "../../src/core/operations/write.ts";
import { INVALID_TRANSITION, notFound } from "../../src/core/problems/catalogue.ts";
import { refuseIf } from "../../src/core/sql/guard.ts";
import { db, oneRow, selectJson } from "../../src/core/sql/select.ts";
import { createWorker } from "../../src/worker.ts";
import { stopClock } from "../support/clock.ts";
import { deployment, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";
import { callTool, rpc } from "../support/mcp.ts";
import { specOf } from "../support/spec.ts";

const serving = (operation) =>
  deployment({}, createWorker({ ...api, operations: [operation] }, {}));

const result = selectJson({ word: sql`'hello'` }).from(oneRow);
const greeting = {
  id: "greet",
  route: "GET /greeting",
  scope: null,
  summary: "Greet",
  description: "Call this to be greeted.",
  input: fields({}),
  output: z.object({ word: z.string() }),
  values: () => ({}),
  plan: () => ({ result }),
};

describe("a deprecated operation", () => {
  const deprecated = { since: "2027-01-01", sunset: "2099-07-01", successor: "/v2/greeting" };
  const via = serving(defineRead({ ...greeting, deprecated }));

  it("says so on every answer, and logs who still calls it", async () => {
    const caller = await newKey();
    const answer = await send("GET /greeting", { key: caller.key, via });
    for (const { headers } of [answer, await send("GET /greeting", { via })]) {
      expect(Object.fromEntries(headers)).toMatchObject({
        deprecation: "@1798761600",
        sunset: "Wed, 01 Jul 2099 00:00:00 GMT",
        link: '</v2/greeting>; rel="successor-version"',
      });
    }
    expect(answer.body.meta.deprecation).toEqual({
      since: "2027-01-01T00:00:00.000Z",
      sunset: "2099-07-01T00:00:00.000Z",
      successor: "/v2/greeting",
    });
    expect(logsOf(answer)).toMatchObject([{ deprecated: true, key_id: caller.id }]);
  });

  it("is marked in the spec and in MCP", async () => {
    const { key } = await newKey();
    expect((await specOf(via)).paths["/greeting"].get.deprecated).toBe(true);
    const [tool] = (await rpc("tools/list", {}, { key, via })).body.result.tools;
    expect(tool.description).toMatch(/^Deprecated.*2099-07-01.*\/v2\/greeting/);
    expect((await callTool("greet", {}, { key, via })).body.meta.deprecation).toBeDefined();
  });

  it("answers 410 from its sunset", async () => {
    const { key } = await newKey();
    const clock = stopClock("2099-06-30T23:59:59Z");
    expect((await send("GET /greeting", { key, via })).status).toBe(200);
    clock.advance(1);
    const { body } = await send("GET /greeting", { key, via });
    expect(body).toMatchObject({ status: 410, error_code: "OPERATION_SUNSET" });
    expect(body.next_action).toContain("/v2/greeting");
  });
});

describe("a mistake in an operation is an INTERNAL_ERROR that the log explains", () => {
  const write = { ...greeting, route: "POST /greeting" };
  const undeclared = refuseIf(sql`true`, notFound("word", "greet"));

  it.each([
    ["an exception", { values: () => JSON.parse("hunter2") }, "SyntaxError"],
    [
      "a problem that it did not declare",
      { plan: () => ({ guards: [undeclared], writes: [], result }) },
      "did not declare NOT_FOUND",
    ],
    [
      "a constraint with no guard",
      { plan: () => ({ writes: [db.update(accounts).set({ name: sql`null` })], result }) },
      "NOT NULL",
    ],
  ])("%s", async (_, mistake, cause) => {
    const via = serving(defineWrite({ ...write, ...mistake }));
    const answer = await send("POST /greeting", { key: (await newKey()).key, via });
    expect(answer.body).toMatchObject({
      error_code: "INTERNAL_ERROR",
      outcome: "not_applied",
      retry_after_seconds: 5,
    });
    expect(logsOf(answer)[0].cause).toContain(cause);
    expect(logsOf(answer)[0].cause).not.toContain("hunter2");
  });
});

it("replays across a release that adds a default and changes the output", async () => {
  const name = text("A name", { max: 9 });
  const release = (input, word) =>
    serving(
      defineWrite({
        ...greeting,
        route: "POST /greeting",
        input: fields(input),
        values: ({ name }, { caller }) => ({ name, id: caller.accountId }),
        plan: (v) => ({
          writes: [db.update(accounts).set({ name: v.name }).where(eq(accounts.id, v.id))],
          result: selectJson({ word: sql`${word}` }).from(oneRow),
        }),
      }),
    );
  const request = { key: (await newKey()).key, idempotencyKey: "k", body: { name: "Ada" } };
  await send("POST /greeting", { ...request, via: release({ name }, "old") });
  const via = release({ tone: name.default("warm"), name }, "new");
  expect((await send("POST /greeting", { ...request, via })).data).toEqual({ word: "old" });
});

it.each(["colour", "word"])(
  "keeps a field error in %s short as a list of names grows",
  async (field) => {
    const { key } = await newKey();
    for (let length = 1; length <= 24; length++) {
      const names = Array.from({ length }, (_, index) => `greeting_${index}`);
      const word = choice("A word", names).optional();
      const input = fields(Object.fromEntries(["word", ...names].map((name) => [name, word])));
      const via = serving(defineRead({ ...greeting, route: "POST /greeting", input }));
      const answer = await send("POST /greeting", { key, via, body: { [field]: "red" } });
      expect(answer.body.errors[0].message).toContain(names.join(", "));
      expect(answer.text.length).toBeLessThan(900);
    }
  },
);

it("lists every broken rule, even one that blames no field", async () => {
  const closed = INVALID_TRANSITION({ detail: "The door is shut." });
  const problems = [notFound("greeting", "listGreetings"), closed];
  const guards = problems.map((problem) => refuseIf(sql`true`, problem));
  const via = serving(defineRead({ ...greeting, problems, plan: () => ({ guards, result }) }));
  expect((await send("GET /greeting", { key: (await newKey()).key, via })).body).toMatchObject({
    error_code: "NOT_FOUND",
    errors: [
      { field: "id", code: "not_found" },
      { field: "request", code: "invalid_transition", message: "The door is shut." },
    ],
  });
});
