import { describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { createWorker } from "../../src/worker.ts";
import { newAdmin, validCall } from "../support/calls.ts";
import { callsDuring } from "../support/faults.ts";
import { committedDeployment, deployment, fieldErrorsOf, must, send } from "../support/http.ts";
import { logsOf } from "../support/logs.ts";
import { callTool, rpc } from "../support/mcp.ts";
import { codesIn, resolve, specOf } from "../support/spec.ts";

const { operations } = api;

const via = deployment({ SANDBOX: "true" });

const arm = ({ key }, operation_id, fault, times) =>
  send("POST /sandbox/faults", { key, via, body: { operation_id, fault, times } });
const me = ({ key }) => send("GET /me", { key, via });
const open = ({ key }, name = "A") =>
  send("POST /accounts", { key, via, idempotencyKey: "k", body: { name } });

it("is a 404, and not in the spec, under the committed wrangler.toml", async () => {
  const body = { operation_id: "getMe", fault: "INTERNAL_ERROR" };
  expect((await send("POST /sandbox/faults", { key: (await newAdmin()).key, body })).status).toBe(
    404,
  );
  expect(JSON.stringify(await specOf(committedDeployment))).not.toMatch(/sandbox/i);
});

it("is hidden from the agent's tools", async () => {
  const { text } = await rpc("tools/list", {}, { key: (await newAdmin()).key, via });
  expect(text).toContain("getMe");
  expect(text).not.toContain("armFault");
});

it("arms one key's next calls of one operation, over HTTP or MCP", async () => {
  const caller = await newAdmin();
  const colleague = await newAdmin({ account_id: caller.account_id });
  expect((await arm(caller, "getme", "service_unavailable", 2)).status).toBe(201);

  expect((await me(colleague)).status).toBe(200);
  expect((await open(caller)).status).toBe(201);
  expect((await me(caller)).status).toBe(503);
  expect((await callTool("getMe", {}, { key: caller.key, via })).isError).toBe(true);
  expect((await me(caller)).status).toBe(200);
});

it.each([
  ["launchRocket", "NOT_FOUND", "operation_id", "createAccount"],
  ["getMe", "lost_response", "fault", "RATE_LIMIT_EXCEEDED"],
  ["createAccount", "GREMLINS", "fault", "lost_response"],
])("refuses %s with %s, and lists what is valid", async (operation, fault, field, valid) => {
  const answer = await arm(await newAdmin(), operation, fault);
  expect(fieldErrorsOf(answer)).toEqual({ [field]: "invalid_value" });
  expect(answer.body.errors[0].message).toContain(valid);
  // The list of operations grows with the API. One operation's faults do not.
  if (field === "fault") expect(answer.text.length).toBeLessThan(900);
});

it("loses the answer to a write that commits", async () => {
  const caller = await newAdmin();
  await arm(caller, "createAccount", "lost_response");
  expect((await open(caller, "")).body.outcome).toBe("not_applied");
  expect((await open(caller)).body).toMatchObject({ status: 503, outcome: "unknown" });
  expect((await open(caller)).body.meta.replayed).toBe(true);
});

it("answers as a failing proxy would, over HTTP and MCP", async () => {
  const caller = await newAdmin();
  await arm(caller, "createAccount", "malformed_response", 2);
  const call = { name: "createAccount", arguments: { name: "A", idempotency_key: "k" } };
  for (const answer of [
    await open(caller),
    await rpc("tools/call", call, { key: caller.key, via }),
  ]) {
    expect(answer).toMatchObject({ status: 502, text: expect.stringMatching(/^<html>/) });
    expect(answer.headers.has("Retry-After")).toBe(false);
  }
  expect((await open(caller)).body.meta.replayed).toBeUndefined();
});

/** The checklist for errors that an agent can act on. `send` has held the answer to the spec. */
const CHECKLIST = {
  "has the one structured format": ({ headers }) =>
    headers.get("Content-Type") === "application/problem+json",
  "names the condition, not a category": ({ body }) =>
    body.detail.length > body.title.length && !body.detail.startsWith(body.title),
  "gives each fault a field and a rule": ({ body }) =>
    (body.status !== 422 || body.errors.length > 0) &&
    body.errors.every(({ field, code, message }) => field && code && message),
  "says whether to retry, in words too": ({ body }) =>
    body.retryable === !/not resend this request unchanged/.test(body.next_action),
  "says how long to wait, in the header and the body": ({ body, headers }) =>
    body.retryable
      ? body.retry_after_seconds >= 1 &&
        headers.get("Retry-After") === `${body.retry_after_seconds}`
      : !headers.has("Retry-After") && !("retry_after_seconds" in body),
  "says what a write did, and to keep its key": ({ body }, { kind }) =>
    kind !== "write" ||
    (body.outcome === "not_applied" &&
      /This request (changed|created) no/.test(body.detail) &&
      (!body.retryable || body.next_action.includes("same idempotency key"))),
  "has an id that finds its log line, and hands it over": (answer) =>
    logsOf(answer)[0].request_id === answer.body.request_id &&
    (!answer.body.requires_human || answer.body.next_action.includes(answer.body.request_id)),
  "is short, and shows no internals": ({ text }) =>
    text.length < 900 && !/\.[jt]s:\d+|SQL|select |zod|hono|drizzle|undefined|\[object/i.test(text),
  "is documented in the spec": ({ body }, _, documented) =>
    documented.description.includes(body.error_code),
  "can be mocked": ({ body }, _, documented) => body.error_code === documented.code,
};

const unmet = (...details) =>
  Object.keys(CHECKLIST).filter((point) => !CHECKLIST[point](...details));

describe("every error code passes the ten-point checklist", () => {
  it.each(operations.map((operation) => [operation.id, operation]))(
    "of %s",
    async (id, operation) => {
      const caller = await newAdmin();
      const { route, body } = await validCall(operation, caller);
      const document = await specOf(via);
      const { responses } = document.paths[operation.path][operation.method.toLowerCase()];

      for (const status of Object.keys(responses).filter((code) => code >= 400)) {
        const { description } = resolve(document, responses[status]);
        for (const code of codesIn({ description })) {
          await must("POST /sandbox/faults", {
            ...caller,
            via,
            body: { operation_id: id, fault: code },
          });
          let answer;
          const calls = await callsDuring(async () => {
            answer = await send(route, { key: caller.key, body, via });
          });
          expect(answer.status).toBe(Number(status));
          expect(calls.filter((call) => call.writes)).toEqual([]);
          expect(unmet(answer, operation, { code, description }), answer.text).toEqual([]);
        }
      }
    },
  );

  it.each([
    ["NOT_FOUND", "GET /nowhere"],
    ["METHOD_NOT_ALLOWED", "GET /mcp"],
    ["OPERATION_SUNSET", "GET /me"],
  ])("%s, outside today's operations", async (code, route) => {
    const deprecated = { since: "2020-01-01", sunset: "2021-01-01", successor: "/v2/me" };
    const retired = operations.map((operation) => ({ ...operation, deprecated }));
    const later = deployment({}, createWorker({ ...api, operations: retired }, {}));
    const answer = await send(route, { key: (await newAdmin()).key, via: later });
    const description = (await specOf(later)).components.schemas.Problem.properties.error_code.enum;
    expect(unmet(answer, {}, { code, description })).toEqual([]);
  });
});
