// Sends every operation input made from the OpenAPI document, over HTTP and each MCP version.
// `send` holds each HTTP answer to that document.
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { isRecord } from "../../src/core/input/fields.ts";
import { fillPath } from "../../src/core/operations/operation.ts";
import { newAdmin, validCall } from "../support/calls.ts";
import { deployment, send } from "../support/http.ts";
import { PROTOCOL_VERSIONS, rpc } from "../support/mcp.ts";
import { misfit, resolve, specOf } from "../support/spec.ts";
import { fitting, inputSchema, MARKER, mutate, mutations } from "./inputs.ts";
import { expectCleanLogs, expectCleanProblem, expectOwnWords } from "./leaks.ts";
import { patience, runs } from "./runs.ts";

const { operations } = api;

const via = deployment();
const document = await specOf(via);

const specFor = ({ path, method }) => document.paths[path][method.toLowerCase()];
const newIdempotencyKey = () => MARKER + crypto.randomUUID();

/** A value as a URL can carry it. */
const inUrl = (value) =>
  encodeURIComponent(
    (typeof value === "string" ? value : (JSON.stringify(value) ?? ""))
      .toWellFormed()
      .slice(0, 999),
  );

/** Unlike `overHttp`, it takes anything. Input that is no object leaves the path to `working`. */
async function sendOverHttp(operation, input, working, { key }) {
  const { pathFields, method } = operation;
  const fields = isRecord(input) ? input : working;
  const rest = Object.entries(fields).filter(([name]) => !pathFields.includes(name));
  const route = fillPath(operation.route, (name) => inUrl(fields[name]));
  const query = rest.map(([name, value]) => `${inUrl(name)}=${inUrl(value)}`).join("&");
  const body = isRecord(input) ? Object.fromEntries(rest) : input;

  const answer = await (method === "GET"
    ? send(`${route}?${query}`, { key, via })
    : send(route, { key, via, body, idempotencyKey: newIdempotencyKey() }));
  if (answer.status >= 400) expectCleanProblem(answer.body);
}

async function sendOverMcp(operation, input, version, { key }) {
  const needsKey = operation.kind === "write" && isRecord(input);
  const args = needsKey ? { idempotency_key: newIdempotencyKey(), ...input } : input;
  const params = { name: operation.id, arguments: args };
  const answer = await rpc("tools/call", params, { key, via, version });
  expect(answer.status, answer.text).toBeLessThan(500);

  const { result, error } = answer.body;
  if (!result) {
    // Only a call that is too large, or whose arguments are no object, stops short of the tool.
    if (answer.status === 413) return expectCleanProblem(answer.body);
    expect([isRecord(input), error.code]).toEqual([false, -32602]);
    return expectOwnWords(JSON.stringify(error));
  }
  const body = JSON.parse(result.content[0].text);
  const status = result.isError ? body.status : operation.status;
  const [{ schema }] = Object.values(
    resolve(document, specFor(operation).responses[status]).content,
  );
  expect(misfit(document, schema, body)).toBeUndefined();
  if (result.isError) expectCleanProblem(body);
}

async function sendEveryWay(operation, input, working, caller) {
  await sendOverHttp(operation, input, working, caller);
  for (const version of PROTOCOL_VERSIONS) {
    await sendOverMcp(operation, input, version, caller);
  }
  expectCleanLogs();
}

/** A made-up id finds nothing, so most input names the records of a working call instead. */
const idsIn = (input) =>
  Object.fromEntries(Object.entries(input).filter(([name]) => /(^|_)id$/.test(name)));

describe.each(operations)("$id", (operation) => {
  const generated = fitting(inputSchema(document, specFor(operation)));

  it("answers within the spec and leaks nothing, whatever it is sent", patience, async () => {
    const caller = await newAdmin();
    const { input: working } = await validCall(operation, caller);
    const inputs = fc.oneof(
      generated.map((input) => ({ ...working, ...input, ...idsIn(working) })),
      generated,
      fc.constant(working),
    );
    const mutationLists = fc.array(mutations, { minLength: 1, maxLength: 3 });

    const isAnsweredWell = fc.asyncProperty(inputs, mutationLists, async (input, changes) => {
      await sendEveryWay(operation, input, working, caller);
      await sendEveryWay(operation, changes.reduce(mutate, input), working, caller);
    });
    await fc.assert(isAnsweredWell, runs(3, operations.indexOf(operation)));
  });
});
