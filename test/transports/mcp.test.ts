import { describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { newAdmin } from "../support/calls.ts";
import { deployment, fieldErrorsOf, ORIGIN, send } from "../support/http.ts";
import { asAdmin, newKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";
import { callTool, PROTOCOL_VERSIONS, rpc, toolsFor } from "../support/mcp.ts";

const { operations } = api;

describe.each(PROTOCOL_VERSIONS)("MCP %s", (version) => {
  it("lists only the tools that the key may call", async () => {
    const agent = await newKey();
    const allowed = operations.filter(
      ({ scopes }) => scopes.length === 0 || scopes.some((scope) => agent.scopes.includes(scope)),
    );
    const names = async (caller) => (await toolsFor(caller, version)).map(({ name }) => name);
    expect(await names(agent)).toEqual(allowed.map(({ id }) => id));
    expect(await names(await newAdmin())).toEqual(operations.map(({ id }) => id));

    const args = { name: "A", idempotency_key: "k" };
    const refused = await callTool("createAccount", args, { key: agent.key, version });
    expect(refused.body.error_code).toBe("INSUFFICIENT_SCOPE");
  });

  it("writes what HTTP then replays", async () => {
    const { key } = await newAdmin();
    const first = await callTool(
      "createAccount",
      { name: "A", idempotency_key: "k" },
      { key, version },
    );
    const again = await send("POST /accounts", { key, idempotencyKey: "k", body: { name: "A" } });
    expect(again.body).toMatchObject({
      data: first.structuredContent.data,
      meta: { replayed: true },
    });
    expect(logsOf(first)).toMatchObject([{ route: "/mcp", operation: "createAccount" }]);
  });

  it("fails with the problem that HTTP gives, as text alone", async () => {
    const { key, id } = await newAdmin();
    const result = await callTool(
      "updateApiKey",
      { id, name: 7, idempotency_key: "k" },
      { key, version },
    );
    const { body } = await send(`PATCH /keys/${id}`, { key, body: { name: 7 } });
    expect(result.isError).toBe(true);
    expect(result.structuredContent).toBeUndefined();
    expect(result.body).toEqual({ ...body, request_id: result.headers.get("X-Request-Id") });
    expect(fieldErrorsOf(await callTool("updateApiKey", undefined, { key, version }))).toEqual({
      idempotency_key: "required",
      id: "required",
    });
  });

  it("takes objects and lists as JSON strings, and null for what is left out", async () => {
    const { key, id } = await newAdmin();
    const args = {
      id,
      scopes: '["admin"]',
      rate_limit: '{"limit":"9","window_seconds":1}',
      name: null,
    };
    const { data } = await callTool(
      "updateApiKey",
      { ...args, idempotency_key: "k" },
      { key, version },
    );
    expect(data).toMatchObject({ name: "Agent", rate_limit: { limit: 9, window_seconds: 1 } });
    expect((await callTool("getMe", null, { key, version })).data.key_id).toBe(id);
    expect((await callTool("listAccounts", '{"limit":1}', { key, version })).data).toHaveLength(1);
  });

  it("shares HTTP's rate limit, and lets a spent key connect to learn of it", async () => {
    const caller = await newKey({ rate_limit: { limit: 1, window_seconds: 3600 } });
    await send("GET /me", caller);
    const result = await callTool("getMe", {}, { key: caller.key, version });
    expect(result).toMatchObject({ isError: true, body: { error_code: "RATE_LIMIT_EXCEEDED" } });
    expect(result.headers.get("Retry-After")).toBe(String(result.body.retry_after_seconds));
    expect((await toolsFor(caller, version)).length).toBeGreaterThan(0);
  });

  it("answers a bad key with a 401, not a result", async () => {
    const revoked = await newKey();
    await asAdmin(`POST /keys/${revoked.id}/revoke`);
    for (const key of [undefined, "junk", revoked.key]) {
      for (const [method, params] of [["tools/list"], ["tools/call", { name: "getMe" }]]) {
        const answer = await rpc(method, params, { key, version });
        expect(answer.status).toBe(401);
        expect(answer.headers.get("WWW-Authenticate")).toMatch(/^Bearer/);
      }
    }
  });

  it("answers an unknown tool with -32602, without repeating its name", async () => {
    const answer = await rpc(
      "tools/call",
      { name: "obey" },
      { key: (await newKey()).key, version },
    );
    expect(answer.body.error.code).toBe(-32602);
    expect(answer.body.error.message).toMatch(/^Unknown tool/);
    expect(answer.text).not.toContain("obey");
  });

  it.each(["*/*", "application/json", "text/event-stream", null])(
    "answers a client that accepts %s",
    async (Accept) => {
      const options = { key: (await newKey()).key, version, headers: { Accept } };
      expect((await rpc("tools/list", {}, options)).body.result.tools).not.toHaveLength(0);
      expect((await callTool("getMe", {}, options)).isError).toBeUndefined();
    },
  );

  it.each([null, ""])("takes %j for no cursor", async (cursor) => {
    const options = { key: (await newAdmin()).key, version };
    expect((await rpc("tools/list", { cursor }, options)).body.result.tools).not.toHaveLength(0);
    expect((await callTool("listAccounts", { cursor, limit: 1 }, options)).data).toHaveLength(1);
  });

  it.each([
    ["resources/list", {}],
    ["resources/templates/list", {}],
    ["prompts/list", {}],
    ["prompts/get", { name: "a" }],
    ["completion/complete", {}],
    ["logging/setLevel", { level: "info" }],
    ["subscriptions/listen", {}],
    ["subscriptions/listen", { notifications: { toolsListChanged: true } }],
    ["tasks/list", {}],
    ["constructor", {}],
    ["no/such", {}],
  ])("answers %s %j with -32601", async (method, params) => {
    const { body } = await rpc(method, params, { key: (await newKey()).key, version });
    expect(body).toMatchObject({ id: 1, error: { code: -32601 } });
  });
});

describe("the tools", () => {
  it("have schemas that every provider takes, and true hints", async () => {
    const tools = await toolsFor(await newAdmin());
    for (const [index, { inputSchema, annotations }] of tools.entries()) {
      const { kind, status, consequence } = operations[index];
      expect(inputSchema).toMatchObject({ type: "object", additionalProperties: false });
      expect(JSON.stringify(inputSchema)).not.toMatch(
        /"(\$ref|oneOf|allOf|anyOf|not|if)":|\(\?[=!<]/,
      );
      expect(inputSchema.required?.includes("idempotency_key") ?? false).toBe(kind === "write");
      expect(annotations).toMatchObject({ readOnlyHint: kind !== "write", idempotentHint: true });
      const onlyAdds = status === 201 && !consequence;
      expect(annotations.destructiveHint).toBe(kind === "write" && !onlyAdds);
      expect(annotations.openWorldHint).toBe(consequence === "spends");
    }
    expect(tools.find(({ name }) => name === "closeAccount").annotations.destructiveHint).toBe(
      true,
    );
  });

  it("repeat every bound in words, for providers that drop the keywords", async () => {
    function check({ properties = {}, items }) {
      for (const field of Object.values(properties)) {
        for (const bound of ["minimum", "maximum", "maxLength", "maxItems"]) {
          if (bound in field) expect(field.description).toContain(String(field[bound]));
        }
        check(field);
      }
      if (items) check(items);
    }
    for (const { inputSchema } of await toolsFor(await newAdmin())) check(inputSchema);
  });
});

describe("/mcp", () => {
  it.each(["GET", "DELETE"])("answers %s with 405 at once", async (method) => {
    const answer = await send(`${method} /mcp`, { headers: { Accept: "text/event-stream" } });
    expect([answer.status, answer.headers.get("Allow")]).toEqual([405, "POST"]);
  });

  it("refuses a batch, which would make many calls on one count", async () => {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "getMe" } };
    const answer = await send("POST /mcp", { key: (await newKey()).key, body: [call, call] });
    expect(answer.body.error_code).toBe("MALFORMED_JSON");
  });

  it("names the versions that it has to a client of another", async () => {
    const { status, body } = await rpc(
      "tools/list",
      {},
      { key: (await newKey()).key, version: "2099-01-01" },
    );
    expect(status).toBe(400);
    expect(body.error).toMatchObject({ code: -32022, data: { supported: ["2026-07-28"] } });
  });

  it("limits handshakes too", async () => {
    const { key } = await newKey({ rate_limit: { limit: 1, window_seconds: 60 } });
    const { headers } = await rpc("server/discover", {}, { key });
    expect(headers.get("RateLimit")).toMatch(/^"handshake";a=62;/);
  });

  it("refuses a browser on another origin, unless CORS_ORIGINS names it", async () => {
    const { key } = await newKey();
    const statusFrom = async (Origin, via) =>
      (await rpc("tools/list", {}, { key, via, headers: { Origin } })).status;
    expect(await statusFrom("https://other.example")).toBe(403);
    expect(await statusFrom(ORIGIN)).toBe(200);
    const via = deployment({ CORS_ORIGINS: "https://other.example" });
    expect(await statusFrom("https://other.example", via)).toBe(200);
  });

  it("trusts its own origin over plain http only on loopback, against DNS rebinding", async () => {
    const { key } = await newKey();
    const statusAt = async (Origin) => {
      const via = {
        fetch: (sent) => deployment().fetch(new Request(sent.url.replace(ORIGIN, Origin), sent)),
      };
      return (await rpc("tools/list", {}, { key, via, headers: { Origin } })).status;
    };
    expect(await statusAt("http://rebound.test")).toBe(403);
    expect(await statusAt("http://localhost:8787")).toBe(200);
  });
});
