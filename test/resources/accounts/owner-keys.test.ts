import { describe, expect, it } from "vitest";
import { useTickets } from "../../support/box-office.ts";
import { stopClock } from "../../support/clock.ts";
import { callsDuring, loseCalls } from "../../support/faults.ts";
import { deployment, fieldErrorsOf, must, send, tally, times } from "../../support/http.ts";
import { adminKey, asAdmin, newChild, newKey, newOwner, tryAsAdmin } from "../../support/keys.ts";
import { ticketsApi as api } from "../../support/tickets.ts";

useTickets();

const { agentScopes } = api;
const issue = ({ key, account_id }, fields) =>
  send(`POST /accounts/${account_id}/keys`, {
    key,
    body: { name: "Agent", scopes: agentScopes, ...fields },
  });
const update = ({ key }, { id }, body) => send(`PATCH /keys/${id}`, { key, body });
const me = (caller) => must("GET /me", caller);
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

it("lets an owner issue, list, change and revoke its own keys", async () => {
  const owner = await newOwner();
  const child = await newChild(owner);
  expect(owner.parent_key_id).toBeNull();
  expect(await must(`GET /accounts/${owner.account_id}/keys`, owner)).toMatchObject([
    { id: child.id, parent_key_id: owner.id, spent: 0 },
    { id: owner.id },
  ]);
  expect((await update(owner, child, { name: "Renamed" })).data.name).toBe("Renamed");
  await must(`POST /keys/${child.id}/revoke`, owner);
  expect((await send("GET /me", child)).body.error_code).toBe("API_KEY_REVOKED");
});

it("hides another account's keys from an owner", async () => {
  const [{ key }, other] = [await newOwner(), await newChild(await newOwner())];
  const answers = [
    await send(`GET /accounts/${other.account_id}/keys`, { key }),
    await issue({ key, account_id: other.account_id }),
    await update({ key }, other, { name: "Mine" }),
    await send(`POST /keys/${other.id}/revoke`, { key }),
  ];
  expect(tally(answers)).toEqual({ NOT_FOUND: 4 });
});

it("lets an owner change neither itself nor a key that it did not make", async () => {
  const owner = await newOwner();
  const { account_id } = owner;
  const others = [await newKey({ account_id }), await newChild(await newOwner({ account_id }))];
  for (const key of [owner, ...others]) {
    const answers = [
      await update(owner, key, { clear: ["spending_limit"] }),
      await send(`POST /keys/${key.id}/revoke`, owner),
    ];
    expect(tally(answers)).toEqual({ ADMIN_REQUIRED: 2 });
  }
});

it.each([
  [{ scopes: ["admin"] }, "scopes[0]"],
  [{ scopes: ["account:manage"] }, "scopes[0]"],
  [{ scopes: agentScopes.slice(0, 1) }, "scopes[0]"],
  [{ rate_limit: { limit: 101, window_seconds: 600 } }, "rate_limit"],
  [{ rate_limit: { limit: 10, window_seconds: 5 } }, "rate_limit"],
])("refuses a child with %j, whoever asks", async (wider, field) => {
  const owner = await newOwner({ rate_limit: { limit: 100, window_seconds: 60 } });
  const child = await newChild(owner);
  await asAdmin(`PATCH /keys/${owner.id}`, { scopes: ["account:manage"] });
  for (const answer of [
    await issue(owner, wider),
    await update(owner, child, wider),
    await tryAsAdmin(`PATCH /keys/${child.id}`, wider),
  ]) {
    expect(fieldErrorsOf(answer)).toMatchObject({ [field]: "exceeds_parent" });
  }
});

it("holds a child with cleared limits to its parent's", async () => {
  const limits = {
    rate_limit: { limit: 10, window_seconds: 60 },
    spending_limit: { amount: 900, period: "day" },
    expires_at: inSeconds(600),
  };
  const owner = await newOwner(limits);
  const child = await newChild(owner, limits);
  expect((await update(owner, child, { clear: Object.keys(limits) })).status).toBe(200);
  expect(await me(child)).toMatchObject({
    rate_limit: limits.rate_limit,
    expires_at: limits.expires_at,
    budget: { remaining: 900, shared: true },
  });
});

describe.each([
  ["that its limiter hears of", () => ({ stop() {} })],
  ["whose notice is lost", () => loseCalls(({ method }) => method === "forgetGrant")],
])("a change to the parent %s", (_, intercept) => {
  async function childAfter(change) {
    const owner = await newOwner();
    const child = await newChild(owner);
    await me(child);
    const { stop } = intercept();
    await change(owner).finally(stop);
    return child;
  }
  const patch = (body) => (owner) => asAdmin(`PATCH /keys/${owner.id}`, body);

  it("revokes the child at once", async () => {
    const child = await childAfter(({ id }) => asAdmin(`POST /keys/${id}/revoke`));
    expect((await send("GET /me", child)).body.error_code).toBe("API_KEY_REVOKED");
    const [listed] = await asAdmin(`GET /accounts/${child.account_id}/keys`);
    expect(listed).toMatchObject({ id: child.id, revoked_at: expect.any(String) });
  });

  it("ends the child when the parent expires", async () => {
    const clock = stopClock();
    const child = await childAfter(patch({ expires_at: inSeconds(5) }));
    clock.advance(5);
    expect((await send("GET /me", child)).body.error_code).toBe("API_KEY_EXPIRED");
  });

  it("takes the child's scopes at once", async () => {
    const child = await childAfter(patch({ scopes: ["account:manage"] }));
    expect((await me(child)).scopes).toEqual([]);
  });

  it("slows the child", async () => {
    stopClock();
    const rate_limit = { limit: 3, window_seconds: 600 };
    const child = await childAfter(patch({ rate_limit }));
    expect((await me(child)).rate_limit).toEqual(rate_limit);
    const answers = await times(5, () => send("GET /me", child));
    expect(tally(answers)).toEqual({ 200: 1, RATE_LIMIT_EXCEEDED: 4 });
  });
});

it("costs a child no more trips than any other key", async () => {
  const owner = await newOwner();
  const tripsOf = async (caller) => {
    await me(caller);
    return (await callsDuring(() => me(caller))).map(({ target }) => target);
  };
  expect(await tripsOf(await newChild(owner))).toEqual(await tripsOf(owner));
});

it("leaves no live child of a parent that is revoked while it issues keys", async () => {
  const owner = await newOwner();
  await times(9, (i) => (i === 4 ? asAdmin(`POST /keys/${owner.id}/revoke`) : issue(owner)));
  const keys = await asAdmin(`GET /accounts/${owner.account_id}/keys`);
  expect(keys.filter(({ revoked_at }) => !revoked_at)).toEqual([]);
});

it.each([
  [{ scopes: agentScopes }, 200],
  [{ scopes: ["admin"] }, 503],
  [{ spending_limit: { amount: 500, period: "month" } }, 200],
  [{ spending_limit: { amount: 501, period: "month" } }, 503],
  [{ spending_limit: { amount: 499, period: "day" } }, 503],
  [{ rate_limit: { limit: 5, window_seconds: 60 } }, 200],
  [{ rate_limit: { limit: 5, window_seconds: 1 } }, 503],
  [{ expires_at: "2098-01-01T00:00:00Z" }, 200],
  [{ expires_at: "2100-01-01T00:00:00Z" }, 503],
  [{ clear: ["spending_limit"] }, 503],
  [{ clear: ["rate_limit"] }, 503],
  [{ clear: ["expires_at"] }, 503],
  [{ name: "Renamed" }, 503],
])("only narrows a key during maintenance: %j gets %i", async (body, status) => {
  const { id } = await newOwner({
    spending_limit: { amount: 500, period: "month" },
    rate_limit: { limit: 10, window_seconds: 60 },
    expires_at: "2099-01-01T00:00:00Z",
  });
  const via = deployment({ MAINTENANCE: "true" });
  const answer = await send(`PATCH /keys/${id}`, { key: await adminKey(), body, via });
  expect(answer.status).toBe(status);
});
