import { describe, expect, it } from "vitest";
import * as z from "zod";
import { amount, defineApi, defineRead, defineResource, fields, money } from "#core";
import { api } from "../../src/app.ts";
import { problemsOf } from "../../src/core/operations/problems.ts";
import { createWorker } from "../../src/worker.ts";
import { committedDeployment, deployment, fieldErrorsOf, ORIGIN, send } from "../support/http.ts";
import { inNode } from "../support/in-node.ts";
import { checkAgainstSpec, codesIn, inlined, misfit, resolve, specOf } from "../support/spec.ts";

const { operations } = api;

const operationsIn = ({ paths }) => Object.values(paths).flatMap(Object.values);
const entryOf = ({ paths }, { path, method }) => paths[path]?.[method.toLowerCase()];
const specAt = async (query, via) => (await send(`GET /openapi.json${query}`, { via })).body;

/** The paths of the parts of `document` for which `matches` holds. */
const find = (node, matches, path = "") =>
  Object.entries(node).flatMap(([key, part]) =>
    typeof part === "object" && part !== null
      ? [...(matches(part) ? [`${path}/${key}`] : []), ...find(part, matches, `${path}/${key}`)]
      : [],
  );

const unnamedObjectsIn = (document) =>
  find(document, (part) => part.type === "object" && part.properties).filter(
    (path) => !/^\/components\/schemas\/\w+$/.test(path),
  );

describe.each([
  ["as committed", "", committedDeployment],
  ["with envelopes and the sandbox", "", deployment({ ERROR_FORMAT: "envelope", SANDBOX: "true" })],
  ...Object.keys(api.scopes).map((scope) => [`for ${scope}`, `?scopes=${scope}`, undefined]),
])("the OpenAPI document %s", (_, query, via) => {
  it("passes Redocly's strict rules, which allow no unused component", async () => {
    expect(await inNode("lintOpenApi", await specAt(query, via))).toEqual([]);
  });

  it("lists under every status its codes and how to retry, with a plain Problem", async () => {
    const document = await specAt(query, via);
    for (const operation of operations.filter((each) => entryOf(document, each))) {
      const byStatus = Map.groupBy(problemsOf(operation), ({ type }) => type.status);
      for (const [status, problems] of byStatus) {
        const response = resolve(document, entryOf(document, operation).responses[status]);
        expect(codesIn(response).sort()).toEqual(problems.map(({ type }) => type.code).sort());
        for (const { code, recovery } of problems.map(({ type }) => type)) {
          const advice = ["wait", "retry-once"].includes(recovery) ? "Retry" : "Not retryable";
          expect(response.description).toMatch(new RegExp(`${code}.*: ${advice}`));
        }
        const [{ schema, examples = {} }] = Object.values(response.content);
        expect(schema).toEqual({ $ref: "#/components/schemas/Problem" });
        for (const { value } of Object.values(examples))
          expect(misfit(document, schema, value)).toBeUndefined();
      }
    }
  });

  it("names every object, declares every tag, and has no allOf", async () => {
    const document = await specAt(query, via);
    expect(unnamedObjectsIn(document)).toEqual([]);
    expect(find(document, (part) => part.allOf)).toEqual([]);
    const tags = document.tags.map(({ name }) => name);
    for (const entry of operationsIn(document)) expect(tags).toContain(entry.tags[0]);
  });

  it("describes every field", async () => {
    const undescribed = [];
    JSON.stringify(await specAt(query, via), (key, value) => {
      const fields = key === "parameters" ? value : value?.type === "object" && value.properties;
      for (const [name, field] of Object.entries(fields || {})) {
        const { description, $ref } = { ...field.anyOf?.[0], ...field };
        if (!description && !$ref && name !== "data") undescribed.push(name);
      }
      return value;
    });
    expect(undescribed).toEqual([]);
  });
});

it("keeps each description within the 300 characters that GPT Actions takes", async () => {
  const entries = operationsIn(await specOf(committedDeployment));
  const tooLong = entries.filter(({ description }) => description.length > 300);
  expect(tooLong.map(({ description }) => `${description.length}: ${description}`)).toEqual([]);
});

it("has one example of every code that an operation can answer with", async () => {
  const { components } = await specAt("");
  const examples = Object.values(components.responses)
    .flatMap(({ content }) => Object.values(content))
    .flatMap(({ examples = {} }) => Object.values(examples));
  const codes = new Set(operations.flatMap(problemsOf).map(({ type }) => type.code));
  expect(examples.map(({ value }) => value.error_code).sort()).toEqual([...codes].sort());
});

it("says which operations a person should be asked about", async () => {
  const document = await specOf(committedDeployment);
  for (const operation of operations) {
    const { kind, method, consequence } = operation;
    const said = entryOf(document, operation)["x-openai-isConsequential"];
    if (kind === "write") expect(said).toBe(consequence && true);
    else expect(said).toBe(method === "GET" ? undefined : false);
  }
});

it("describes the webhook, whose body is an entry of the feed", async () => {
  const { webhooks } = await specOf(committedDeployment);
  const { requestBody, parameters } = webhooks.receiveEvent.post;
  expect(requestBody.content["application/json"].schema.$ref).toBe("#/components/schemas/Event");
  expect(parameters.map(({ name }) => name)).toContain("webhook-signature");
});

describe("for some scopes", () => {
  const scopes = Object.keys(api.scopes).filter((scope) => scope !== "admin");

  it.each(scopes)("holds only what %s may call, under the same names", async (scope) => {
    const [whole, part] = [await specAt(""), await specAt(`?scopes=${scope}`)];
    for (const operation of operations) {
      const isAllowed = operation.scopes.length === 0 || operation.scopes.includes(scope);
      expect(entryOf(part, operation)).toEqual(isAllowed ? entryOf(whole, operation) : undefined);
    }
    expect(part.webhooks ?? {}).toEqual({});
  });

  it("takes them in any order, with spaces or repeats", async () => {
    const [first, second = first] = scopes;
    const clean = await specAt(`?scopes=${first},${second}`);
    expect(await specAt(`?scopes=${second},+${first},&scopes=${first}`)).toEqual(clean);
    expect(await specAt("?scopes=")).toEqual(await specAt(""));
  });

  it("refuses an unknown one, and names those that exist", async () => {
    const answer = await send("GET /openapi.json?scopes=admin,obey-me");
    expect([answer.status, fieldErrorsOf(answer)]).toEqual([422, { scopes: "invalid_value" }]);
    expect(answer.body.detail).toContain(Object.keys(api.scopes).join(", "));
    expect(answer.text).not.toContain("obey");
  });
});

it("names the objects of a public operation that gives no ids, and marks its money", async () => {
  const Place = z.object({
    get within() {
      return Place.nullable();
    },
  });
  const priceTrip = defineRead({
    ...{ id: "priceTrip", route: "POST /trips/price", auth: "none", summary: "", description: "" },
    input: fields({ legs: z.array(fields({ most: amount("At most", { min: 0, max: 1e15 }) })) }),
    output: z.object({ fare: z.object({ total: money("All legs").nullable() }), place: Place }),
    handler: () => ({ data: { fare: { total: null }, place: { within: null } } }),
  });
  const trips = defineApi({
    ...api,
    resources: [defineResource({ scopes: { trips: "" }, operations: [priceTrip] })],
  });
  const via = deployment({}, createWorker(trips, {}));
  const document = await specAt("?scopes=trips", via);
  const { schemas } = document.components;
  expect(unnamedObjectsIn(document)).toEqual([]);
  expect(schemas.PriceTripInputLeg.properties.most.format).toBe("int64");
  expect(schemas.PriceTripDataFare.properties.total.format).toBe("int64");
  expect((await send("POST /trips/price", { via, body: { legs: [] } })).status).toBe(200);
});

it("lists every operation at the request's own origin", async () => {
  const document = await specOf(committedDeployment);
  expect(document).toMatchObject({ openapi: "3.1.0", servers: [{ url: ORIGIN }] });
  expect(
    operationsIn(document)
      .map(({ operationId }) => operationId)
      .sort(),
  ).toEqual([...operations.map(({ id }) => id), "getHealth"].sort());
  const elsewhere = await committedDeployment.fetch(new Request("http://localhost:1/openapi.json"));
  expect((await elsewhere.json()).servers).toEqual([{ url: "http://localhost:1" }]);
});

it("offers a write's idempotency key once, in the body, with no example to copy", async () => {
  const document = await specOf(committedDeployment);
  for (const operation of operations) {
    const entry = inlined(document, { ...entryOf(document, operation), responses: {} });
    expect(entry.description).toMatch(/Call this.*repeat/);
    expect((entry.parameters ?? []).map((parameter) => parameter.in)).not.toContain("header");
    const { schema, example } = entry.requestBody?.content["application/json"] ?? {};
    const key = schema?.properties.idempotency_key;
    expect(key !== undefined).toBe(operation.kind === "write");
    if (!key) continue;
    expect([entry.requestBody.required, schema.required.at(-1)]).toEqual([true, "idempotency_key"]);
    expect(key.description).toContain("Idempotency-Key header");
    expect([key.examples, example]).toEqual([undefined, undefined]);
  }
});

it("is strict enough to catch a wrong answer", async () => {
  const headers = new Headers({ "X-Request-Id": "req_1", "Content-Type": "application/json" });
  const check = (answer) =>
    checkAgainstSpec(committedDeployment, "GET", new URL(`${ORIGIN}/me`), { headers, ...answer });
  await expect(check({ status: 200, body: { data: {} } })).rejects.toThrow("outside the spec");
  await expect(check({ status: 418 })).rejects.toThrow("status 418");
});
