// On two writes declared here, which charge a budget and know nothing of approvals.
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, it } from "vitest";
import * as z from "zod";
import { defineWrite, fields, oneRow, selectJson, text } from "#core";
import { charge, withinBudget } from "../../../src/resources/accounts/budget.ts";
import { overBudgetExample } from "../../../src/resources/accounts/problems.ts";
import { createWorker } from "../../../src/worker.ts";
import { useTickets } from "../../support/box-office.ts";
import { newAdmin } from "../../support/calls.ts";
import { stopClock } from "../../support/clock.ts";
import { runCron } from "../../support/cron.ts";
import { callsDuring, interceptStorage, loseCommitReplies } from "../../support/faults.ts";
import { deployment, must, ORIGIN, send, tally, times } from "../../support/http.ts";
import { asAdmin, newChild, newKey, newOwner, tryAsAdmin } from "../../support/keys.ts";
import { ticketsApi as api } from "../../support/tickets.ts";

useTickets();

let price = 0;
let clock: ReturnType<typeof stopClock>;
beforeEach(() => {
  price = 500;
  clock = stopClock("2031-03-14T10:00:00Z");
});

const hire = {
  scope: null,
  summary: "Hire a room",
  description: "Call this to hire a room.",
  input: fields({ room_name: text("The room", { max: 50 }) }),
  output: z.object({ cost: z.number() }),
  problems: [overBudgetExample("room_name")],
};

const operations = [
  defineWrite({
    ...hire,
    id: "hireByHandler",
    route: "POST /handler",
    handler({ caller, now }) {
      const payment = { keyId: caller.keyId, cost: price, at: now };
      const guards = [withinBudget(payment, "room_name")];
      return { guards, writes: [charge(payment)], data: { cost: price } };
    },
  }),
  defineWrite({
    ...hire,
    id: "hireByPlan",
    route: "POST /plan",
    values: (_, { caller, now }) => ({ keyId: caller.keyId, cost: price, at: now }),
    plan: (v) => ({
      guards: [withinBudget(v, "room_name")],
      writes: [charge(v)],
      result: selectJson({ cost: v.cost }).from(oneRow),
    }),
  }),
];
const via = deployment({}, createWorker({ ...api, operations }, {}));

const budget = (amount) => ({ spending_limit: { amount, period: "month" } });
const decide = ({ key }, id, decision = "approve") =>
  send(`POST /approvals/${id}/${decision}`, { key });
const approve = (id) => asAdmin(`POST /approvals/${id}/approve`);
const statusOf = async (id) => (await asAdmin(`GET /approvals/${id}`)).status;
const countOf = ({ id }) =>
  env.DB.prepare("select count(*) as n from approvals where api_key_id = ?").bind(id).first("n");

const spenderAt =
  (route) =>
  ({ key }, { room_name = "Garden", ...options } = {}) =>
    send(route, { key, body: { room_name }, via, ...options });

describe.each(["POST /handler", "POST /plan"])("%s over budget", (route) => {
  const spend = spenderAt(route);
  const ask = async (agent, options) => (await spend(agent, options)).body.approval_id;

  it("gives a link, and once approved goes through for one of many racing retries", async () => {
    const agent = await newKey(budget(100));
    const { approval_id, approval_url, remaining } = (await spend(agent)).body;
    expect([approval_url, remaining]).toEqual([`${ORIGIN}/console/approvals/${approval_id}`, 100]);
    expect(await must(`GET /approvals/${approval_id}`, agent)).toMatchObject({
      key_id: agent.id,
      key_name: "Agent",
      description: "Hire a room: room name Garden",
      cost: 500,
      status: "pending",
      can_approve: false,
      expires_at: "2031-03-15T10:00:00.000Z",
    });

    await approve(approval_id);
    expect(tally(await times(10, () => spend(agent)))).toEqual({
      200: 1,
      SPENDING_LIMIT_EXCEEDED: 9,
    });
    expect(await statusOf(approval_id)).toBe("used");
    expect((await must("GET /me", agent)).budget.spent).toBe(500);
  });

  it("replays for racing retries under one idempotency key", async () => {
    const agent = await newKey(budget(100));
    await approve(await ask(agent, { idempotencyKey: "k" }));
    expect(tally(await times(10, () => spend(agent, { idempotencyKey: "k" })))).toEqual({
      200: 10,
    });
    expect([(await must("GET /me", agent)).budget.spent, await countOf(agent)]).toEqual([500, 1]);
  });

  it("makes one approval in a storm of retries", async () => {
    const agent = await newKey(budget(100));
    const ids = await times(20, (i) => ask(agent, { idempotencyKey: `k${i % 5}` }));
    expect(new Set(ids)).toEqual(new Set([expect.stringMatching(/^apr_/)]));
    expect(await countOf(agent)).toBe(1);
  });

  it("is of no use to a changed request, another key or a higher price", async () => {
    const agent = await newKey(budget(100));
    const colleague = await newKey({ account_id: agent.account_id, ...budget(100) });
    const { id } = await approve(await ask(agent));
    const others = [await ask(agent, { room_name: "Attic" }), await ask(colleague)];
    price = 501;
    others.push(await ask(agent));
    expect(new Set([id, ...others.filter(Boolean)]).size).toBe(4);

    price = 499;
    expect((await spend(agent)).status).toBe(200);
    expect([await statusOf(id), await statusOf(others[2])]).toEqual(["used", "superseded"]);
  });

  it("writes no approval and makes no further trip within budget", async () => {
    const agent = await newKey(budget(1000));
    await spend(agent);
    const calls = await callsDuring(() => spend(agent));
    expect(calls.filter(({ target }) => target === "d1")).toHaveLength(1);
    expect(await countOf(agent)).toBe(0);
  });
});

const spend = spenderAt("POST /handler");
const ask = async (agent, options) => (await spend(agent, options)).body.approval_id;

it("is of no use on another route", async () => {
  const agent = await newKey(budget(100));
  await approve(await ask(agent));
  expect((await spenderAt("POST /plan")(agent)).status).toBe(403);
});

it("tells of a denial with no link, at any price, and takes back an earlier approval", async () => {
  const agent = await newKey(budget(100));
  await approve(await ask(agent));
  price = 600;
  const { id } = await asAdmin(`POST /approvals/${await ask(agent)}/deny`);
  for (price of [500, 600, 700]) {
    const { body } = await spend(agent);
    expect(body).toMatchObject({ approval_id: id, next_action: expect.stringContaining("denied") });
    expect(body).not.toHaveProperty("approval_url");
  }
  expect((await tryAsAdmin(`POST /approvals/${id}/approve`)).status).toBe(409);
});

it("lets one of two racing decisions stand", async () => {
  const [id, admin] = [await ask(await newKey(budget(100))), await newAdmin()];
  const answers = await Promise.all([decide(admin, id), decide(admin, id, "deny")]);
  expect(tally(answers)).toEqual({ 200: 1, INVALID_TRANSITION: 1 });
});

it.each(["pending", "approved"])(
  "closes one that is %s if the request fits after all",
  async (status) => {
    const agent = await newKey(budget(100));
    const id = await ask(agent);
    if (status === "approved") await approve(id);
    await asAdmin(`PATCH /keys/${agent.id}`, budget(500));
    expect((await spend(agent)).status).toBe(200);

    expect((await tryAsAdmin(`POST /approvals/${id}/approve`)).status).toBe(409);
    expect((await spend(agent)).status).toBe(403);
  },
);

it("lapses after 24 hours, and is swept 30 days later", async () => {
  const agent = await newKey(budget(100));
  const [approved, pending] = [await ask(agent), await ask(agent, { room_name: "Attic" })];
  await approve(approved);
  clock.advance(86_400);
  expect([await statusOf(approved), await statusOf(pending)]).toEqual(["expired", "expired"]);
  expect((await tryAsAdmin(`POST /approvals/${pending}/approve`)).status).toBe(409);
  expect(await ask(agent)).toMatch(new RegExp(`^(?!${approved})apr_`));

  clock.advance(30 * 86_400 + 1);
  await runCron();
  expect(await countOf(agent)).toBe(1);
});

it.each([
  ["is revoked", ({ id }) => asAdmin(`POST /keys/${id}/revoke`)],
  ["expires", () => clock.advance(3600)],
  ["is in a closed account", ({ account_id }) => asAdmin(`POST /accounts/${account_id}/close`)],
])("awaits nobody once the key that asked %s", async (_, stop) => {
  const agent = await newKey({ ...budget(100), expires_at: "2031-03-14T11:00:00Z" });
  const id = await ask(agent);
  await stop(agent);
  expect(await asAdmin(`GET /approvals/${id}`)).toMatchObject({
    status: "expired",
    can_approve: false,
  });
  expect(await asAdmin("GET /approvals?status=pending")).not.toContainEqual(
    expect.objectContaining({ id }),
  );
  expect((await tryAsAdmin(`POST /approvals/${id}/approve`)).status).toBe(409);
});

it("keeps a key to 20 that await a decision", async () => {
  const agent = await newKey(budget(100));
  const answers = await times(24, (i) => spend(agent, { room_name: `Room ${i}` }));
  const ids = answers.flatMap(({ body }) => body.approval_id ?? []);
  expect([tally(answers), ids.length]).toEqual([{ SPENDING_LIMIT_EXCEEDED: 24 }, 20]);
  expect((await spend(agent)).body.next_action).toContain("20 requests");

  await asAdmin(`POST /approvals/${ids[0]}/deny`);
  expect(await ask(agent)).toMatch(/^apr_/);
});

describe("a fault while it is being made", () => {
  it("leaves the retry to find it, if the reply is lost", async () => {
    const agent = await newKey(budget(100));
    const { stop } = loseCommitReplies();
    const lost = await spend(agent).finally(stop);
    expect(lost.body).toMatchObject({ retryable: true, outcome: "not_applied" });
    expect(await ask(agent)).toMatch(/^apr_/);
    expect(await countOf(agent)).toBe(1);
  });

  it("makes none, and replays, if a retry has succeeded meanwhile", async () => {
    const agent = await newKey(budget(100));
    const { stop } = interceptStorage(async ({ statements = [] }, proceed) => {
      if (statements.some(({ statement }) => statement.startsWith('insert into "approvals"'))) {
        await asAdmin(`PATCH /keys/${agent.id}`, budget(500));
        await spend(agent, { idempotencyKey: "k" });
      }
      return proceed();
    });
    const answer = await spend(agent, { idempotencyKey: "k" }).finally(stop);
    expect([answer.body.meta.replayed, await countOf(agent)]).toEqual([true, 0]);
  });
});

describe("who decides", () => {
  it("is the parent, and no other key of a customer's", async () => {
    const owner = await newOwner();
    const [child, sibling] = [await newChild(owner, budget(100)), await newChild(owner)];
    const id = await ask(child);
    const coOwner = await newOwner({ account_id: owner.account_id });
    for (const decision of ["approve", "deny"]) {
      const codeFor = async (key) => (await decide(key, id, decision)).body.error_code;
      expect(await codeFor(child)).toBe("INSUFFICIENT_SCOPE");
      expect(await codeFor(coOwner)).toBe("ADMIN_REQUIRED");
      expect(await codeFor(await newOwner())).toBe("NOT_FOUND");
    }
    expect((await send(`GET /approvals/${id}`, sibling)).status).toBe(404);

    expect(await must("GET /approvals?status=pending", owner)).toMatchObject([
      { id, can_approve: true },
    ]);
    expect((await decide(owner, id)).data).toMatchObject({
      status: "approved",
      decided_by: owner.id,
    });
    expect(await must("GET /approvals?status=pending", owner)).toEqual([]);
    expect((await spend(child)).status).toBe(200);
  });

  it.each([
    ["an owner", newOwner],
    ["an admin", newAdmin],
  ])("is never the key that asks, even %s", async (_, newCaller) => {
    const caller = await newCaller(budget(100));
    expect((await decide(caller, await ask(caller))).body.error_code).toBe("ADMIN_REQUIRED");
  });

  it("is an admin, past the parent's budget", async () => {
    const owner = await newOwner(budget(499));
    const child = await newChild(owner, budget(100));
    const id = await ask(child);
    expect((await must(`GET /approvals/${id}`, owner)).can_approve).toBe(false);
    expect((await decide(owner, id)).body.error_code).toBe("ADMIN_REQUIRED");

    await approve(id);
    expect((await spend(child)).status).toBe(200);
    expect((await must("GET /me", owner)).budget).toMatchObject({ spent: 500, remaining: 0 });
  });

  it("holds an owner to its budget over several approvals that each fit", async () => {
    const owner = await newOwner(budget(1000));
    const children = await times(3, () => newChild(owner, budget(100)));
    for (const child of children) expect((await decide(owner, await ask(child))).status).toBe(200);
    const answers = await Promise.all(children.map((child) => spend(child)));
    expect(tally(answers)).toEqual({ 200: 2, SPENDING_LIMIT_EXCEEDED: 1 });

    const last = answers.findIndex(({ status }) => status === 403);
    const { approval_id } = answers[last].body;
    expect((await decide(owner, approval_id)).body.error_code).toBe("ADMIN_REQUIRED");
    await approve(approval_id);
    expect((await spend(children[last])).status).toBe(200);
  });
});

it.each([
  [false, 500],
  [true, 200],
])(
  "takes a charge with no guard only if it may exceed the budget: %s",
  async (mayExceed, status) => {
    const unguarded = defineWrite({
      ...hire,
      id: "fine",
      route: "POST /fines",
      handler: ({ caller, now }) => ({
        writes: [charge({ keyId: caller.keyId, cost: 5, at: now }, { mayExceed })],
        data: { cost: 5 },
      }),
    });
    const { key } = await newKey({
      scopes: ["admin"],
      spending_limit: { amount: 1, period: "day" },
    });
    const fines = deployment({}, createWorker({ ...api, operations: [unguarded] }));
    const answer = await send("POST /fines", { key, via: fines, body: { room_name: "A" } });
    expect(answer.status).toBe(status);
    expect((await must("GET /me", { key })).budget.spent).toBe(mayExceed ? 5 : 0);
  },
);
