import { expect, test } from "vitest";
import { KEY_PREFIX } from "../../src/core/access/secret.ts";
import { useTickets } from "../support/box-office.ts";
import { newBrowser } from "../support/browser.ts";
import { stopClock } from "../support/clock.ts";
import { runCron } from "../support/cron.ts";
import { deployment, must, send, tally, times } from "../support/http.ts";
import { asAdmin, newOwner } from "../support/keys.ts";
import { logLines } from "../support/logs.ts";
import { rpc } from "../support/mcp.ts";
import { ticketsApi as api } from "../support/tickets.ts";
import { answerOf, consent, newClientId, postForm } from "./flow.ts";

useTickets();

const childrenOf = async ({ key, id, account_id }) =>
  (await must(`GET /accounts/${account_id}/keys`, { key })).filter(
    (listed) => listed.parent_key_id === id,
  );
const statusOf = async ({ body }) =>
  (await rpc("tools/list", {}, { key: body.access_token })).status;

test("the token is a child key on the terms that were chosen", async () => {
  stopClock();
  const [scope] = api.agentScopes;
  const { owner, allowed, redeem } = await consent({ query: { scope: `${scope} offline_access` } });
  const token = await redeem();
  expect(token.body).toEqual({
    access_token: expect.stringMatching(`^${KEY_PREFIX}`),
    token_type: "Bearer",
    expires_in: 7 * 86_400,
    scope,
  });
  expect(token.headers.get("Cache-Control")).toBe("no-store");
  expect(await childrenOf(owner)).toMatchObject([
    {
      name: "Helper, at app.test",
      scopes: [scope],
      spending_limit: { amount: 2500, period: "day" },
    },
  ]);
  expect(await statusOf(token)).toBe(200);
  expect(logLines.join()).not.toContain(token.body.access_token);
  expect(logLines.join()).not.toContain(answerOf(allowed).code);

  await asAdmin(`POST /keys/${owner.id}/revoke`);
  expect(await statusOf(token)).toBe(401);
});

test("the token has no more scopes or time than the key that consented", async () => {
  stopClock();
  const [scope] = api.agentScopes;
  const expires_at = new Date(Date.now() + 3600_000).toISOString();
  const owner = await newOwner({ scopes: ["account:manage", scope], expires_at });
  const { body } = await (await consent({ owner })).redeem();
  expect(body).toMatchObject({ scope, expires_in: 3600 });
});

test("ten simultaneous uses of one code give one token, which works", async () => {
  stopClock();
  const { owner, redeem } = await consent();
  const answers = await times(10, () => redeem());
  expect(tally(answers)).toEqual({ 200: 1, 400: 9 });
  expect(answers.filter(({ body }) => body.error === "invalid_grant")).toHaveLength(9);
  expect(await childrenOf(owner)).toHaveLength(1);
  expect(await statusOf(answers.find(({ status }) => status === 200))).toBe(200);
});

test("a later use of the code revokes its token, but only with the verifier", async () => {
  const clock = stopClock();
  const { redeem } = await consent();
  const token = await redeem();
  clock.advance(5);
  await redeem({ code_verifier: "w".repeat(43) });
  expect(await statusOf(token)).toBe(200);
  expect((await redeem()).body.error).toBe("invalid_grant");
  expect(await statusOf(token)).toBe(401);
  expect((await send("GET /me", { key: token.body.access_token })).status).toBe(401);
});

test.for([
  [{ code_verifier: "w".repeat(43) }, "invalid_grant"],
  [{ code_verifier: undefined }, "invalid_request"],
  [{ client_id: await newClientId({ client_name: "Other" }) }, "invalid_grant"],
  [{ client_id: undefined }, "invalid_request"],
  [{ redirect_uri: "https://app.test/other" }, "invalid_grant"],
  [{ resource: "https://other.test/mcp" }, "invalid_target"],
  [{ code: "guess" }, "invalid_grant"],
  [{ grant_type: "refresh_token" }, "unsupported_grant_type"],
])("%j gives %s, and does not spoil the code", async ([changes, error]) => {
  const { owner, redeem } = await consent();
  expect(await redeem(changes)).toMatchObject({ status: 400, body: { error } });
  expect(await childrenOf(owner)).toEqual([]);
  expect((await redeem()).status).toBe(200);
});

test("a code lives 60 s, and is swept a day later", async () => {
  const clock = stopClock();
  const [early, late] = [await consent(), await consent()];
  clock.advance(59);
  expect((await early.redeem()).status).toBe(200);
  clock.advance(1);
  expect((await late.redeem()).body.error_description).toMatch(/expired/);
  clock.advance(86_400);
  await runCron();
  expect((await late.redeem()).body.error_description).toMatch(/not known/);
});

test.for([
  ["revoked", ({ id }) => asAdmin(`POST /keys/${id}/revoke`)],
  ["in a closed account", ({ account_id }) => asAdmin(`POST /accounts/${account_id}/close`)],
  ["narrowed", ({ id }) => asAdmin(`PATCH /keys/${id}`, { scopes: ["account:manage"] })],
  ["made an agent's", ({ id }) => asAdmin(`PATCH /keys/${id}`, { scopes: api.agentScopes })],
])("a code gives nothing once the key that consented is %s", async ([, change]) => {
  const { owner, redeem } = await consent();
  await change(owner);
  expect((await redeem()).body.error).toBe("invalid_grant");
});

test("the engine's refusals take OAuth's form", async () => {
  const { redeem } = await consent();
  const paused = await redeem({}, deployment({ MAINTENANCE: "true" }));
  expect([paused.status, paused.body.error]).toEqual([503, "temporarily_unavailable"]);
  expect(paused.headers.get("Content-Type")).toBe("application/json");
  expect(paused.headers.has("Retry-After")).toBe(true);

  const { status, text } = await newBrowser().get("/oauth/token");
  expect([status, JSON.parse(text).error]).toEqual([405, "invalid_request"]);
});

test("revoking stops a token at once, even during maintenance, and no other kind of key", async () => {
  const { owner, redeem } = await consent();
  const token = await redeem();
  expect(await statusOf(token)).toBe(200);
  const via = deployment({ MAINTENANCE: "true" });
  for (const sent of [token.body.access_token, token.body.access_token, owner.key, "unknown"]) {
    expect((await postForm("/oauth/revoke", { token: sent }, via)).status).toBe(200);
  }
  expect(await statusOf(token)).toBe(401);
  expect(await childrenOf(owner)).toMatchObject([{ revoked_at: expect.any(String) }]);
});
