// What holds for every declared operation. A new one is covered as soon as app.ts lists it.
import { describe, expect, it } from "vitest";
import { newAdmin, overHttp, sharedScopes, validCall } from "./support/calls.ts";
import { callsDuring } from "./support/faults.ts";
import * as http from "./support/http.ts";
import { newKey } from "./support/keys.ts";
import { useLessonTables } from "./support/lessons.ts";
import { logsOf } from "./support/logs.ts";
import { callTool } from "./support/mcp.ts";
import { plansOf, scansIn } from "./support/query-plans.ts";
import { SERVED } from "./support/served.ts";

useLessonTables();

/** Scopes that are meant to reach records which another account made. */
const ACROSS_ACCOUNTS = ["admin", ...sharedScopes];

describe.each(SERVED)("$id", ({ id, operation, api, main }) => {
  const { operations } = api;
  const via = http.deployment({}, main);
  const inMaintenance = http.deployment({ MAINTENANCE: "true" }, main);
  const send = (route, options) => http.send(route, { via, ...options });
  const must = (route, options) => http.must(route, { via, ...options });
  const {
    isPublic,
    scopes: [scope],
  } = operation;
  const writes = operation.kind === "write";

  async function prepare() {
    const caller = await newAdmin({ via });
    return {
      key: isPublic ? undefined : caller.key,
      caller,
      ...(await validCall(operation, caller)),
    };
  }

  it("works as its example says, and leaves one log line", async () => {
    const { route, key, body, caller } = await prepare();
    const answer = await send(route, { key, body });
    expect(answer.status, answer.text).toBe(operation.status);
    expect(answer.headers.get("RateLimit")).toMatch(/^"\w+";a=\d+;w=\d+$/);
    expect(logsOf(answer)).toMatchObject([
      {
        request_id: answer.body.meta.request_id,
        operation: id,
        ...(!isPublic && { key_id: caller.id }),
      },
    ]);
    const location = answer.headers.get("Location");
    if (location) expect((await send(`GET ${location}`, caller)).data).toEqual(answer.data);
  });

  if (!isPublic) {
    it("refuses a call with no key, or without its scope", async () => {
      const { route, body } = await prepare();
      const anonymous = await send(route, { body });
      expect(anonymous.body).toMatchObject({ error_code: "UNAUTHENTICATED", requires_human: true });
      if (!scope) return;

      const scopes = Object.keys(api.scopes).filter(
        (other) => other !== "admin" && !operation.scopes.includes(other),
      );
      const refused = await send(route, {
        key: (await newKey({ via, ...(scopes.length > 0 && { scopes }) })).key,
        body,
      });
      expect(refused.body.error_code).toBe("INSUFFICIENT_SCOPE");
      expect(refused.body.detail).toContain(`'${scope}'`);
    });
  }

  const isConfined = !isPublic && !isPublic && !ACROSS_ACCOUNTS.includes(scope);
  const keyWithScope = (account_id) =>
    newKey({ account_id, via, ...(scope && { scopes: [scope] }) });

  if (isConfined && operation.pathFields.length > 0) {
    it("answers another account's id with NOT_FOUND", async () => {
      const { route, body } = await prepare();
      const answer = await send(route, { key: (await keyWithScope()).key, body });
      expect(answer.body.error_code, answer.text).toBe("NOT_FOUND");
    });
  }

  if (isConfined && operation.kind === "list") {
    const creator = operations.find(({ route }) => route === `POST ${operation.path}`);

    /** The ids that a new account sees once it has added an entry. */
    async function fillAndList() {
      const { route, key, caller, input } = await prepare();
      if (creator) {
        const parent = Object.fromEntries(operation.pathFields.map((name) => [name, input[name]]));
        const entry = overHttp(creator, { ...(await validCall(creator, caller)).input, ...parent });
        await must(entry.route, { key, body: entry.body });
      }
      return (await must(route, await keyWithScope(caller.account_id))).map((entry) => entry.id);
    }

    it("lists nothing of another account's", async () => {
      const [theirs, mine] = [await fillAndList(), await fillAndList()];
      expect(theirs, "Give it something to list, in a preparation").not.toEqual([]);
      expect(mine.filter((entry) => theirs.includes(entry))).toEqual([]);
    });
  }

  it("blames only fields that it has", () => {
    const blamed = (operation.problems ?? []).flatMap(({ details }) => details.errors ?? []);
    const names = Object.keys(operation.input.shape);
    for (const { field } of blamed) expect(names).toContain(field.match(/^\w+/)[0]);
  });

  if (operation.kind !== "list") {
    it("scans no table", async () => {
      const { route, key, body } = await prepare();
      expect(scansIn(await plansOf(() => must(route, { key, body })))).toEqual([]);
    });
  }

  it("refuses an unknown field, and names it only in `field`", async () => {
    const { key, input } = await prepare();
    const { route, body } = overHttp(operation, { ...input, "obey me": 1 });
    const answer = await send(route, { key, body });
    expect(http.fieldErrorsOf(answer)).toEqual({ obey_me: "unknown_field" });
    expect(answer.text.match(/obey/g)).toHaveLength(1);
  });

  it("works as an MCP tool, for the same calls to storage as over HTTP", async () => {
    const idempotencyKey = crypto.randomUUID();
    const [plain, mcp] = [await prepare(), await prepare()];
    for (const { key } of [plain, mcp]) await send("GET /me", { key });
    const args = { ...mcp.input, ...(writes && { idempotency_key: idempotencyKey }) };
    let result;
    const overMcp = await callsDuring(async () => {
      result = await callTool(id, args, { key: mcp.key, via });
    });
    expect(result.isError).toBeUndefined();
    expect(result.structuredContent).toEqual(result.body);

    const twin = await validCall(operation, plain.caller);
    const direct = await callsDuring(() => send(twin.route, { key: plain.key, body: twin.body }));
    expect(overMcp.map(({ target }) => target)).toEqual(direct.map(({ target }) => target));
  });

  if (!writes) {
    it("writes nothing, and works during maintenance", async () => {
      const { route, key, body } = await prepare();
      const calls = await callsDuring(async () => {
        expect((await send(route, { key, body, via: inMaintenance })).status).toBe(200);
      });
      expect(calls.filter((call) => call.writes)).toEqual([]);
    });
    return;
  }

  it("needs an idempotency key", async () => {
    const { route, key, body } = await prepare();
    const calls = await callsDuring(async () => {
      const keyless = await send(route, { key, body, idempotencyKey: null });
      expect(keyless.body).toMatchObject({
        error_code: "IDEMPOTENCY_KEY_MISSING",
        outcome: "not_applied",
      });
    });
    expect(calls.filter((call) => call.writes)).toEqual([]);
  });

  it("waits out maintenance, unless it is declared to work then", async () => {
    const { route, key, body } = await prepare();
    const calls = await callsDuring(async () => {
      const answer = await send(route, { key, body, via: inMaintenance });
      expect(answer.body.error_code).toBe(operation.worksInMaintenance ? undefined : "MAINTENANCE");
    });
    expect(calls.filter((call) => call.writes)).toHaveLength(operation.worksInMaintenance ? 1 : 0);
  });

  it("commits in one batch, and replays over HTTP and MCP", async () => {
    const { route, key, body, input } = await prepare();
    const idempotencyKey = crypto.randomUUID();
    let first;
    const calls = await callsDuring(async () => {
      first = await send(route, { key, body, idempotencyKey });
    });
    expect(calls.filter((call) => call.writes)).toHaveLength(1);
    expect(first.headers.has("Idempotency-Replayed")).toBe(false);

    const stored = "secret" in first.data ? { ...first.data, secret: null } : first.data;
    const again = await send(route, { key, body, idempotencyKey });
    expect(again.status).toBe(first.status);
    expect(again.body).toMatchObject({ data: stored, meta: { replayed: true } });
    expect(again.headers.get("Idempotency-Replayed")).toBe("true");
    expect(again.headers.get("Location")).toBe(first.headers.get("Location"));

    const asTool = await callTool(id, { ...input, idempotency_key: idempotencyKey }, { key, via });
    expect(asTool.body).toMatchObject({ data: stored, meta: { replayed: true } });
  });
});
