import { describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { committedDeployment, deployment, ORIGIN } from "../support/http.ts";
import { inNode } from "../support/in-node.ts";
import { checkAgainstSpec, misfit, resolve, specOf } from "../support/spec.ts";

const { operations } = api;

const operationsIn = ({ paths }) => Object.values(paths).flatMap(Object.values);

describe.each([
  ["as committed", committedDeployment],
  ["with envelopes and the sandbox", deployment({ ERROR_FORMAT: "envelope", SANDBOX: "true" })],
])("the OpenAPI document %s", (_, via) => {
  it("passes Redocly's strict rules", async () => {
    expect(await inNode("lintOpenApi", await specOf(via))).toEqual([]);
  });

  it("gives every failure its codes, a valid example of each, and advice on retrying", async () => {
    const document = await specOf(via);
    for (const { responses } of operationsIn(document)) {
      for (const status of Object.keys(responses).filter((code) => code >= 400)) {
        const { description, content, headers } = resolve(document, responses[status]);
        const [{ schema, examples }] = Object.values(content);
        expect(headers).toHaveProperty("X-Request-Id");
        for (const [code, { value }] of Object.entries(examples)) {
          expect(description).toMatch(new RegExp(`${code}.*(Retry|Not retryable)`));
          expect(misfit(document, schema, value)).toBeUndefined();
        }
      }
    }
  });

  it("describes every field", async () => {
    const undescribed = [];
    JSON.stringify(await specOf(via), (key, value) => {
      const fields = key === "parameters" ? value : value?.type === "object" && value.properties;
      for (const [name, field] of Object.entries(fields || {})) {
        if (!field.description && !field.$ref && name !== "data") undescribed.push(name);
      }
      return value;
    });
    expect(undescribed).toEqual([]);
  });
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

it("requires Idempotency-Key on every write, with no example to copy", async () => {
  const document = await specOf(committedDeployment);
  for (const { path, method, kind } of operations) {
    const { parameters, description } = document.paths[path][method.toLowerCase()];
    const header = parameters.find(({ name }) => name === "Idempotency-Key");
    expect(header?.required).toBe(kind === "write" || undefined);
    expect(JSON.stringify(header ?? {})).not.toContain("example");
    expect(description).toMatch(/Call this.*repeat/);
  }
});

it("is strict enough to catch a wrong answer", async () => {
  const headers = new Headers({ "X-Request-Id": "req_1", "Content-Type": "application/json" });
  const check = (answer) =>
    checkAgainstSpec(committedDeployment, "GET", new URL(`${ORIGIN}/me`), { headers, ...answer });
  await expect(check({ status: 200, body: { data: {} } })).rejects.toThrow("outside the spec");
  await expect(check({ status: 418 })).rejects.toThrow("status 418");
});
