import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { newAdmin } from "../../support/calls.ts";
import { stopClock } from "../../support/clock.ts";
import { fieldErrorsOf, must, send, tally, times } from "../../support/http.ts";
import { asAdmin, newKey, tryAsAdmin } from "../../support/keys.ts";

const issue = (account, fields, idempotencyKey) =>
  tryAsAdmin(
    `POST /accounts/${account}/keys`,
    { name: "A", scopes: ["admin"], ...fields },
    { idempotencyKey },
  );
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

it("tells a key what it may do", async () => {
  const caller = await newAdmin({ rate_limit: null, expires_at: "2099-01-01t03:00:00+03:00" });
  expect(await must("GET /me", caller)).toMatchObject({
    account: { id: caller.account_id, name: "Customer" },
    key_id: caller.id,
    scopes: ["admin"],
    expires_at: "2099-01-01T00:00:00.000Z",
    rate_limit: { limit: 60, window_seconds: 60 },
    budget: null,
  });
});

it("takes the last second of 9999, in any zone, for never", async () => {
  const { expires_at } = await newKey({ expires_at: "9999-12-31T23:59:59-08:00" });
  expect(expires_at).toBe("9999-12-31T23:59:59.999Z");
});

it("lists an account's keys, newest first and without secrets", async () => {
  const { key: _, ...first } = await newKey();
  const { key: __, ...second } = await newKey({ account_id: first.account_id });
  expect(await asAdmin(`GET /accounts/${first.account_id}/keys`)).toEqual([second, first]);
  expect(await asAdmin("GET /accounts?limit=1")).toMatchObject([{ id: first.account_id }]);
});

it.each([
  ["GET /accounts/acct_none/keys"],
  ["POST /accounts/acct_none/keys", { name: "A", scopes: ["admin"] }],
  ["POST /accounts/acct_none/close"],
  ["PATCH /keys/key_none", { name: "A" }],
  ["POST /keys/key_none/revoke"],
])("answers %s with 404", async (route, body) => {
  expect((await tryAsAdmin(route, body)).body.error_code).toBe("NOT_FOUND");
});

it("changes scopes at once, keeps what is null, and empties what `clear` names", async () => {
  const spending_limit = { amount: 5, period: "month" };
  const caller = await newKey({ spending_limit });
  const update = (body) => asAdmin(`PATCH /keys/${caller.id}`, body);
  expect((await send("GET /accounts", caller)).status).toBe(403);

  expect(await update({ scopes: ["admin", "admin"], spending_limit: null })).toMatchObject({
    scopes: ["admin"],
    spending_limit,
  });
  expect((await send("GET /accounts", caller)).status).toBe(200);
  expect(await update({})).toMatchObject({ name: "Agent", spending_limit });
  expect(await update({ clear: ["spending_limit", "rate_limit"] })).toMatchObject({
    spending_limit: null,
    rate_limit: null,
  });
});

it("refuses an expiry in the past, yet replays a key that has since expired", async () => {
  const clock = stopClock();
  const { id, account_id } = await newKey();
  const expires_at = inSeconds(5);
  const first = await issue(account_id, { expires_at }, "k");
  clock.advance(5);

  expect((await issue(account_id, { expires_at }, "k")).data.id).toBe(first.data.id);
  for (const answer of [
    await issue(account_id, { expires_at }),
    await tryAsAdmin(`PATCH /keys/${id}`, { expires_at }),
  ]) {
    expect(fieldErrorsOf(answer)).toEqual({ expires_at: "too_small" });
  }
  expect(fieldErrorsOf(await issue(account_id, { expires_at: "2099-01-01T00:00:00" }))).toEqual({
    expires_at: "invalid_format",
  });
});

it("keeps revocation and closing final", async () => {
  const clock = stopClock();
  const { id, account_id } = await newKey();
  const [revoked, closed] = [
    await asAdmin(`POST /keys/${id}/revoke`),
    await asAdmin(`POST /accounts/${account_id}/close`),
  ];
  clock.advance(5);
  expect(await asAdmin(`POST /keys/${id}/revoke`)).toEqual(revoked);
  expect(await asAdmin(`POST /accounts/${account_id}/close`)).toEqual(closed);
  expect((await tryAsAdmin(`PATCH /keys/${id}`, { name: "B" })).body.error_code).toBe(
    "INVALID_TRANSITION",
  );
  expect((await issue(account_id)).body.error_code).toBe("ACCOUNT_CLOSED");
});

it("allows an account 100 live keys, counting neither revoked nor expired ones", async () => {
  const clock = stopClock();
  const brief = await newKey({ expires_at: inSeconds(5) });
  const { account_id } = brief;
  await env.DB.prepare(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 97)
     insert into api_keys (id, account_id, secret_hash, name, scopes, created_at)
     select ?1 || i, ?1, ?1 || i, 'Filler', '[]', ?2 from n`,
  )
    .bind(account_id, inSeconds(0))
    .run();

  const answers = await times(4, () => issue(account_id));
  expect(tally(answers)).toEqual({ 201: 2, TOO_MANY_KEYS: 2 });
  await asAdmin(`POST /keys/${answers.find(({ data }) => data).data.id}/revoke`);
  await asAdmin(`PATCH /keys/${brief.id}`, { expires_at: inSeconds(6) });
  clock.advance(6);
  expect(tally(await times(3, () => issue(account_id)))).toEqual({ 201: 2, TOO_MANY_KEYS: 1 });

  const revived = await tryAsAdmin(`PATCH /keys/${brief.id}`, { clear: ["expires_at"] });
  expect(revived.body.error_code).toBe("TOO_MANY_KEYS");
});
