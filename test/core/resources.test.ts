// What a resource can have besides operations.
import { describe, expect, it } from "vitest";
import { defineRead, defineSettings, fields, integer, invalidField, requireScope } from "#core";
import { serving, TRIAL } from "../support/declared.ts";
import { send, tally, times } from "../support/http.ts";
import { adminKey, asAdmin, newKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";

const hello = defineRead({ ...TRIAL, handler: () => ({ data: "hello" }) });

describe("a plain Hono route", () => {
  const via = serving({
    operations: [hello],
    routes(app) {
      app.use(async (c, next) => {
        await next();
        c.header("X-Served-By", "middleware");
      });
      app.put("/files/:scope", async (c) => {
        const { accountId } = await requireScope(c.var.context, c.req.param("scope"));
        const { byteLength } = await c.req.arrayBuffer();
        if (byteLength === 0) throw invalidField("body", "The file is empty.");
        return c.json({ accountId, byteLength });
      });
    },
  });
  const upload = (key, raw = "abc", scope = "admin") =>
    send(`PUT /files/${scope}`, { via, key, raw });

  it("gets the raw body and the caller, with a log line and the quota", async () => {
    const caller = await newKey({ scopes: ["admin"] });
    const answer = await upload(caller.key);
    expect(answer.body).toEqual({ accountId: caller.account_id, byteLength: 3 });
    expect(answer.headers.get("RateLimit")).toMatch(/^"key"/);
    expect(logsOf(answer)).toMatchObject([{ status: 200, key_id: caller.id }]);
  });

  it("refuses with the usual problems", async () => {
    const revoked = await newKey({ scopes: ["admin"] });
    await upload(revoked.key);
    await asAdmin(`POST /keys/${revoked.id}/revoke`);
    const answers = [
      await upload(undefined),
      await upload(revoked.key),
      await upload((await newKey()).key),
      await upload(await adminKey(), ""),
    ];
    expect(answers.map(({ body }) => body.error_code)).toEqual([
      "UNAUTHENTICATED",
      "API_KEY_REVOKED",
      "INSUFFICIENT_SCOPE",
      "VALIDATION_FAILED",
    ]);
  });

  it("counts against the key's limit", async () => {
    const { key } = await newKey({
      scopes: ["admin"],
      rate_limit: { limit: 2, window_seconds: 3600 },
    });
    expect(tally(await times(3, () => upload(key)))).toEqual({ 200: 2, RATE_LIMIT_EXCEEDED: 1 });
  });

  it("names a misspelt scope, even for an admin", async () => {
    const answer = await upload(await adminKey(), "abc", "admn");
    expect(answer.status).toBe(500);
    expect(logsOf(answer)[0].cause).toContain("needs the scope admn");
  });

  it("can be middleware around the operations", async () => {
    const answer = await send("POST /trial", { via, key: await adminKey() });
    expect([answer.data, answer.headers.get("X-Served-By")]).toEqual(["hello", "middleware"]);
  });
});

describe("a resource's settings", () => {
  const settings = defineSettings(
    fields({ FLOORS: integer("Floors", { min: 1, max: 9 }).default(2) }),
  );
  const floors = defineRead({
    ...TRIAL,
    handler: ({ env }) => ({ data: settings.of(env).FLOORS }),
  });
  const ask = async (FLOORS) =>
    send("POST /trial", {
      key: await adminKey(),
      via: serving({ operations: [floors], settings }, { FLOORS }),
    });

  it("reach a handler with their types and defaults", async () => {
    expect([(await ask("7")).data, (await ask("")).data, (await ask()).data]).toEqual([7, 2, 2]);
  });

  it("stop every request while one is not valid, and name it", async () => {
    const { status, text } = await ask("many");
    expect(status).toBeGreaterThanOrEqual(500);
    expect(text).toContain("FLOORS");
  });
});
