import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { hashSecret } from "../../src/core/access/secret.ts";
import { newAdmin } from "../support/calls.ts";
import { stopClock } from "../support/clock.ts";
import { interceptStorage, loseCalls, loseCommitReplies } from "../support/faults.ts";
import { send, times } from "../support/http.ts";
import { adminKey, asAdmin, limiterOf, newKey } from "../support/keys.ts";
import { logLines } from "../support/logs.ts";

const read = ({ key }) => send("GET /me", { key });
const write = ({ key }, idempotencyKey) =>
  send("POST /accounts", { key, idempotencyKey, body: { name: "Studio" } });

const loseNotices = () => loseCalls((call) => call.method === "forgetGrant");

describe.each([
  ["revoked", (caller) => `POST /keys/${caller.id}/revoke`, "API_KEY_REVOKED"],
  [
    "in a closed account",
    (caller) => `POST /accounts/${caller.account_id}/close`,
    "ACCOUNT_CLOSED",
  ],
])("a key that is %s", (_, routeFor, code) => {
  it("reads, writes and replays nothing from that moment", async () => {
    const caller = await newAdmin();
    await write(caller, "before");
    await asAdmin(routeFor(caller));
    for (const answer of [await read(caller), await write(caller), await write(caller, "before")]) {
      expect(answer.body).toMatchObject({ error_code: code, requires_human: true });
    }
  });

  it("reads, writes and replays nothing if the limiter's notice is lost", async () => {
    const caller = await newAdmin();
    await write(caller, "before");
    loseNotices();
    await asAdmin(routeFor(caller));

    expect((await write(caller)).body).toMatchObject({ error_code: code, outcome: "not_applied" });
    expect((await write(caller, "before")).body.error_code).toBe(code);
    expect((await read(caller)).body.error_code).toBe(code);
  });

  it("stops when a replay delivers the lost notice", async () => {
    const caller = await newAdmin();
    await read(caller);
    const request = { key: await adminKey(), idempotencyKey: "stop" };
    const { stop } = loseNotices();
    await send(routeFor(caller), request);
    stop();
    await send(routeFor(caller), request);
    expect((await read(caller)).body.error_code).toBe(code);
  });

  it("may have done that to itself, even if the commit's reply was lost", async () => {
    const caller = await newAdmin();
    loseCommitReplies();
    expect((await send(routeFor(caller), caller)).status).toBe(200);
    expect((await read(caller)).body.error_code).toBe(code);
  });
});

it("does not keep a grant that was on its way when the key was revoked", async () => {
  const caller = await newKey();
  let [pulled, released] = [false, false];
  interceptStorage(async (call, proceed) => {
    const result = await proceed();
    if (call.statements?.[0].params.includes(hashSecret(caller.key)) && !pulled) {
      pulled = true;
      while (!released) await scheduler.wait(2);
    }
    return result;
  });
  const overtaken = read(caller);
  await expect.poll(() => pulled, { interval: 2 }).toBe(true);
  await asAdmin(`POST /keys/${caller.id}/revoke`);
  released = true;
  await overtaken;
  expect((await read(caller)).body.error_code).toBe("API_KEY_REVOKED");
});

it("stops a key at its expiry, until that is put off", async () => {
  const clock = stopClock();
  const caller = await newAdmin({ expires_at: new Date(Date.now() + 5000).toISOString() });
  clock.advance(4.999);
  expect((await read(caller)).status).toBe(200);
  clock.advance(0.001);
  const refused = await write(caller);
  expect(refused.body.error_code).toBe("API_KEY_EXPIRED");
  expect(refused.headers.get("WWW-Authenticate")).toBe('Bearer error="invalid_token"');

  await asAdmin(`PATCH /keys/${caller.id}`, { clear: ["expires_at"] });
  expect((await write(caller)).status).toBe(201);
});

it("refuses inside the commit a key whose earlier expiry the limiter has not heard of", async () => {
  const clock = stopClock();
  const caller = await newAdmin();
  await read(caller);
  loseNotices();
  await asAdmin(`PATCH /keys/${caller.id}`, {
    expires_at: new Date(Date.now() + 1000).toISOString(),
  });
  clock.advance(1);
  expect((await write(caller)).body.error_code).toBe("API_KEY_EXPIRED");
});

it("keeps secrets out of D1, the limiter and the logs", async () => {
  const caller = await newAdmin({ rate_limit: { limit: 5, window_seconds: 3600 } });
  await times(7, () => write(caller));
  await send(`GET /${caller.key}?key=${caller.key}`, { key: `${caller.key}0` });

  const { results: tables } = await env.DB.prepare(
    "select name from sqlite_master where type = 'table' and name not glob '_cf*'",
  ).all();
  const rows = await env.DB.batch(
    tables.map(({ name }) => env.DB.prepare(`select * from ${name}`)),
  );
  const limiter = await runInDurableObject(limiterOf(caller), (_, state) => [
    state.id.name,
    ...state.storage.kv.list(),
  ]);
  const everything = JSON.stringify([rows, limiter, logLines]);
  expect(everything).toContain(hashSecret(caller.key));
  expect(everything).not.toContain(caller.key.slice(3, 35));
});
