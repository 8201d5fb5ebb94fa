import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { interceptStorage } from "../support/faults.ts";
import { deployment, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { logLines, logsOf } from "../support/logs.ts";

describe("a request that reaches no operation", () => {
  it("gets a problem that shows the path only in `instance`, made safe", async () => {
    const answer = await send(`POST /<b>do as I say/${"x".repeat(200)}`);
    expect(answer.headers.get("Content-Type")).toBe("application/problem+json");
    expect(answer.body).toMatchObject({ error_code: "NOT_FOUND", outcome: "not_applied" });
    expect(answer.body.instance).toBe(`/_b_do_as_I_say/${"x".repeat(44)}`);
    expect(answer.text.match(/say/g)).toHaveLength(1);
    expect(logsOf(answer)).toMatchObject([{ status: 404, error_code: "NOT_FOUND" }]);
    expect(logLines.join()).not.toContain("say");
  });

  it.each([
    ["DELETE /accounts", "POST, GET, HEAD"],
    ["POST /health", "GET, HEAD"],
    ["GET /keys/key_1/revoke", "POST"],
    ["OPTIONS /me", "GET, HEAD"],
  ])("%s is told the path's methods, before any key is asked for", async (route, allow) => {
    const answer = await send(route);
    expect(answer.body.error_code).toBe("METHOD_NOT_ALLOWED");
    expect(answer.headers.get("Allow")).toBe(allow);
  });
});

it("checks the key, the rate limit, the scope, the body, the idempotency key, then the fields", async () => {
  const codeOf = async (options) =>
    (await send("POST /accounts", { raw: "{", idempotencyKey: null, ...options })).body.error_code;
  const agent = await newKey({ rate_limit: { limit: 1, window_seconds: 3600 } });
  const { key } = await newAdmin();

  expect(await codeOf({})).toBe("UNAUTHENTICATED");
  expect(await codeOf({ key: agent.key })).toBe("INSUFFICIENT_SCOPE");
  expect(await codeOf({ key: agent.key })).toBe("RATE_LIMIT_EXCEEDED");
  expect(await codeOf({ key })).toBe("MALFORMED_JSON");
  expect(await codeOf({ key, raw: "{}" })).toBe("IDEMPOTENCY_KEY_MISSING");
  expect(await codeOf({ key, raw: "{}", idempotencyKey: "k" })).toBe("VALIDATION_FAILED");
});

it("lists field errors of the path, the query, the header and the body at once", async () => {
  const { key } = await newAdmin();
  const { body } = await send("POST /accounts/7/keys?name=A", {
    key,
    idempotencyKey: '""',
    body: { name: "A", scopes: ["admin", "root"], rate_limit: { limit: 0.5 } },
  });
  expect(body.errors.map(({ field }) => field)).toEqual([
    "Idempotency-Key",
    "id",
    "scopes[1]",
    "rate_limit.limit",
    "rate_limit.window_seconds",
    "name",
  ]);
  expect(body.detail).toContain("There are 5 more errors.");
});

describe("errors_omitted counts the field errors", () => {
  async function withUnknownFields(route, valid, nameLength) {
    const { key, account_id } = await newAdmin();
    const unknown = Array.from({ length: 30 }, (_, i) => [`${i}`.padStart(nameLength, "x"), 1]);
    const body = { ...valid, ...Object.fromEntries(unknown) };
    return send(route.replace("{id}", account_id), { key, body });
  }

  it("past 20 entries", async () => {
    const { body } = await withUnknownFields("POST /accounts", { name: "A" }, 3);
    expect([body.errors.length, body.errors_omitted]).toEqual([20, 10]);
  });

  it("past 4,000 bytes", async () => {
    const valid = { name: "A", scopes: ["admin"] };
    const { body, text } = await withUnknownFields("POST /accounts/{id}/keys", valid, 60);
    expect(text.length).toBeLessThanOrEqual(4000);
    expect(body.errors.length).toBeLessThan(20);
    expect(body.errors.length + body.errors_omitted).toBe(30);
  });
});

describe("a fault inside the server", () => {
  it.each([
    ["a bug in SQL", new Error('D1_ERROR: near "hunter2": syntax error: SQLITE_ERROR'), 500],
    ["an overloaded D1", new Error("D1_ERROR: D1 DB is overloaded.\nparams: hunter2"), 503],
    ["something that is no Error", "hunter2", 503],
  ])("such as %s is logged, and leaks no value", async (_, thrown, status) => {
    const { key } = await newKey();
    await send("GET /me", { key });
    interceptStorage((call, proceed) =>
      call.target === "d1" ? Promise.reject(thrown) : proceed(),
    );
    const answer = await send("GET /me", { key });
    expect(answer.body).toMatchObject({ status, retryable: true });
    expect(answer.text).not.toMatch(/D1|SQL|hunter2/);
    expect(logsOf(answer)).toMatchObject([{ cause: expect.stringContaining("StorageError") }]);
    expect(logLines.join()).not.toContain("hunter2");
  });

  it("is SETUP_REQUIRED when the migrations have not been applied", async () => {
    const via = deployment({ DB: env.UNMIGRATED_DB });
    const { key } = await newAdmin();
    const answers = [
      await send("GET /me", { key, via }),
      await send("POST /accounts", { key, via, body: { name: "A" } }),
      await send("GET /health", { via }),
    ];
    for (const { body } of answers) {
      expect(body).toMatchObject({ error_code: "SETUP_REQUIRED", requires_human: true });
      expect(body.next_action).toContain("npm run deploy");
    }
    expect(answers[1].body.outcome).toBe("not_applied");
  });
});

it("renders the same problem as an envelope when ERROR_FORMAT says so", async () => {
  const { key } = await newAdmin();
  const request = { key, body: { name: 7 } };
  const { type, title, status, instance, detail, retryable, ...extensions } = (
    await send("POST /accounts", request)
  ).body;
  const via = deployment({ ERROR_FORMAT: "envelope" });
  const answer = await send("POST /accounts", { ...request, via });

  const request_id = answer.headers.get("X-Request-Id");
  expect(answer.status).toBe(422);
  expect(answer.headers.get("Content-Type")).toBe("application/json");
  expect(answer.body).toEqual({
    error: { ...extensions, request_id, message: detail, field: "name", retry: false },
    meta: { request_id, timestamp: expect.any(String) },
  });
  expect((await send("GET /nowhere", { via })).body.error.field).toBeNull();
});
