import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { stopClock } from "../support/clock.ts";
import { runCron } from "../support/cron.ts";
import { interceptStorage, loseCommitReplies } from "../support/faults.ts";
import { deployment, fieldErrorsOf, must, send } from "../support/http.ts";
import { asAdmin, newKey } from "../support/keys.ts";

const open = ({ key }, idempotencyKey, body = { name: "Studio" }, via = undefined) =>
  send("POST /accounts", { key, idempotencyKey, body, via });

const rowsOf = ({ account_id }) =>
  env.DB.prepare("select count(*) as n from idempotency_keys where account_id = ?")
    .bind(account_id)
    .first("n");

describe("the key", () => {
  it("is the same bare, quoted or in the body", async () => {
    const admin = await newAdmin();
    const first = await open(admin, 'a "b" \\c');
    const retries = [
      await open(admin, '"a \\"b\\" \\\\c"'),
      await open(admin, null, { name: "Studio", idempotency_key: 'a "b" \\c' }),
      await open(admin, 'a "b" \\c', { name: "Studio", idempotency_key: 'a "b" \\c' }),
      await open(admin, 'a "b" \\c', { name: "Studio", idempotency_key: null }),
    ];
    for (const { body } of retries) {
      expect(body).toMatchObject({ data: first.data, meta: { replayed: true } });
    }
  });

  it("may be 255 characters long", async () => {
    expect((await open(await newAdmin(), "k".repeat(255))).status).toBe(201);
  });

  it.each([
    ["too long", "k".repeat(256), {}, "Idempotency-Key"],
    ["an empty quoted string", '""', {}, "Idempotency-Key"],
    ["not ASCII", null, { idempotency_key: "sipariş-1" }, "idempotency_key"],
    ["a number", null, { idempotency_key: 42 }, "idempotency_key"],
    [
      "one thing in the header and another in the body",
      "a",
      { idempotency_key: "b" },
      "idempotency_key",
    ],
  ])("is refused, with the body's field errors, when it is %s", async (_, header, body, field) => {
    const answer = await open(await newAdmin(), header, body);
    expect(answer.body.error_code).toBe("IDEMPOTENCY_KEY_INVALID");
    expect(Object.keys(fieldErrorsOf(answer))).toEqual([field, "name"]);
  });

  it("is asked for together with the body's field errors", async () => {
    const answer = await open(await newAdmin(), null, { name: 7 });
    expect(fieldErrorsOf(answer)).toEqual({ idempotency_key: "required", name: "invalid_type" });
  });
});

describe("a key that was used before", () => {
  it("is another request on another path, or in another account", async () => {
    const [one, other] = [await newAdmin(), await newAdmin()];
    const [first, second] = [await open(one, "k"), await open(other, "k")];
    expect(second.data.id).not.toBe(first.data.id);

    for (const { data } of [first, second]) {
      const closed = await send(`POST /accounts/${data.id}/close`, { ...one, idempotencyKey: "k" });
      expect(closed.data.id).toBe(data.id);
      expect(closed.body.meta.replayed).toBeUndefined();
    }
  });

  it("replays however the same meaning is spelled", async () => {
    const { key, account_id } = await newAdmin();
    const first = await send(`POST /accounts/${account_id}/keys`, {
      key,
      idempotencyKey: "k",
      body: { name: "A", scopes: ["admin"], rate_limit: { limit: 5, window_seconds: 9 } },
    });
    const again = await send(`POST /accounts/%20${account_id.toUpperCase()}/keys/`, {
      key,
      idempotencyKey: "k",
      raw: '{ "rate_limit": {"window_seconds": "9", "limit": 5.0},\r\n"expires_at": null, "scopes": ["ADMIN"], "name": "A" }',
    });
    expect(again.data).toEqual({ ...first.data, secret: null });
  });

  it("is refused with another meaning, or from another API key of the account", async () => {
    const admin = await newAdmin();
    const colleague = await newAdmin({ account_id: admin.account_id });
    const first = await open(admin, "k");
    for (const answer of [await open(admin, "k", { name: "Other" }), await open(colleague, "k")]) {
      expect(answer.body).toMatchObject({
        error_code: "IDEMPOTENCY_KEY_REUSED",
        existing_id: first.data.id,
        outcome: "not_applied",
      });
      expect(answer.body.next_action).toContain("existing_id");
    }
  });

  it("is free from the moment it expires, with its row still there", async () => {
    const clock = stopClock();
    const admin = await newAdmin();
    const first = await open(admin, "k");
    clock.advance(86_399.999);
    expect((await open(admin, "k")).data).toEqual(first.data);
    clock.advance(0.001);
    const second = await open(admin, "k", { name: "Other" });
    expect(second.data.name).toBe("Other");
    expect((await open(admin, "k", { name: "Other" })).data).toEqual(second.data);
    expect(await rowsOf(admin)).toBe(1);
  });

  it("lasts as long as IDEMPOTENCY_TTL_SECONDS, and is swept an hour later", async () => {
    const clock = stopClock();
    const admin = await newAdmin();
    const brief = deployment({ IDEMPOTENCY_TTL_SECONDS: "10" });
    const first = await open(admin, "brief", undefined, brief);
    const lasting = await open(admin, "lasting");

    clock.advance(3600);
    await runCron();
    expect(await rowsOf(admin)).toBe(2);
    clock.advance(11);
    await runCron();
    expect(await rowsOf(admin)).toBe(1);
    expect((await open(admin, "brief")).data.id).not.toBe(first.data.id);
    expect((await open(admin, "lasting")).data).toEqual(lasting.data);
  });

  it("is still free after a failure", async () => {
    const admin = await newAdmin();
    expect((await open(admin, "k", { name: "" })).status).toBe(422);
    expect((await open(admin, "k")).status).toBe(201);
  });
});

it("sweeps more rows than one delete takes", async () => {
  const admin = await newAdmin();
  await env.DB.prepare(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 2500)
     insert into idempotency_keys select ?, 'POST /x', i, '', '', '', 200, '{}', '2000' from n`,
  )
    .bind(admin.account_id)
    .run();
  await runCron();
  expect(await rowsOf(admin)).toBe(0);
});

it("returns a new key's secret even when the commit's reply is lost", async () => {
  const { key, account_id } = await newAdmin();
  loseCommitReplies();
  const body = { name: "A", scopes: ["admin"] };
  const answer = await send(`POST /accounts/${account_id}/keys`, { key, body });
  expect(answer.body.meta.replayed).toBeUndefined();
  expect((await must("GET /me", { key: answer.data.secret })).key_id).toBe(answer.data.id);
});

it("answers RESOURCE_BUSY when a rule is broken at each commit but never when inspected", async () => {
  const [admin, target] = [await newAdmin(), await newKey()];
  const setRevoked = (at) =>
    env.DB.prepare("update api_keys set revoked_at = ? where id = ?").bind(at, target.id).run();
  const { calls, stop } = interceptStorage(async (call, proceed) => {
    if (!call.writes) return proceed();
    await setRevoked("2000");
    return proceed().finally(() => setRevoked(null));
  });
  const answer = await send(`PATCH /keys/${target.id}`, { key: admin.key, body: { name: "New" } });
  stop();
  expect(answer.body).toMatchObject({ error_code: "RESOURCE_BUSY", outcome: "not_applied" });
  expect(calls.filter((call) => call.writes)).toHaveLength(3);
  expect((await asAdmin(`GET /accounts/${target.account_id}/keys`))[0].name).toBe("Agent");
});
