import { Validator } from "@cfworker/json-schema";
import type { Answer, Deployment, Json } from "./types.ts";

const specs = new WeakMap<Deployment, Json>();

/** A deployment's OpenAPI document. */
export async function specOf(via: Deployment): Promise<Json> {
  if (!specs.has(via)) {
    const response = await via.fetch(new Request("https://api.test/openapi.json"));
    specs.set(via, response.ok ? await response.json() : undefined);
  }
  return specs.get(via);
}

export const resolve = (document: Json, node: Json): Json =>
  node?.$ref
    ?.split("/")
    .slice(1)
    .reduce((parent: Json, name: string) => parent[name], document) ?? node;

/** A copy with each `$ref` replaced by what it refers to. */
export const inlined = (document, node) =>
  JSON.parse(JSON.stringify(node), (_, value) =>
    value?.$ref ? inlined(document, resolve(document, value)) : value,
  );

const validators = new WeakMap();

/** Why `value` does not fit one of the document's schemas, if it does not. */
export function misfit(document: Json, schema: Json, value: unknown): string | undefined {
  if (!validators.has(schema)) {
    const root = { ...schema, components: { schemas: document.components.schemas } };
    validators.set(schema, new Validator(structuredClone(root), { defaultDraft: "2020-12" }));
  }
  const error = validators.get(schema).validate(value).errors.at(-1);
  return error && `${error.instanceLocation}: ${error.error}`;
}

// An agent acts on these, so a response must list them. The description has those of every answer.
const MEANINGFUL = /^(retry-after|www-authenticate|location|deprecation|sunset|link)$/;

/** The error codes that a response lists. */
export const codesIn = ({ description }) => description.match(/(?<=`)[A-Z][A-Z\d_]+(?=`)/g) ?? [];

/** Throws unless the spec lists this status, media type, headers and body for the operation. */
export async function checkAgainstSpec(via: Deployment, method: string, url: URL, answer: Answer) {
  const document = await specOf(via);
  // A deployment with a bad setting has no spec, and a 502 is a proxy's answer.
  if (!document || answer.status === 502) return;
  const fail = (why: string) => {
    throw new Error(`${method} ${url.pathname} is outside the spec: ${why}\n${answer.text}`);
  };
  const checkBody = (schema: Json) => {
    const why = misfit(document, schema, answer.body);
    if (why) fail(why);
  };
  if (!answer.headers.get("X-Request-Id")) fail("no X-Request-Id");

  const operation = pathItemAt(document, url.pathname)?.[method.toLowerCase()];
  if (!operation) {
    if (answer.status >= 400 && answer.body && !answer.body.jsonrpc) {
      checkBody(document.components.schemas.Problem);
    }
    return;
  }

  const response = resolve(document, operation.responses[answer.status]);
  if (!response) fail(`status ${answer.status}`);
  const content = response.content[answer.headers.get("Content-Type") ?? ""];
  if (!content) fail(`media type ${answer.headers.get("Content-Type")}`);
  checkBody(content.schema);
  const code = (answer.body.error ?? answer.body).error_code;
  if (code && !codesIn(response).includes(code)) fail(`the code ${code}`);

  const listed = Object.keys(response.headers ?? {}).map((name) => name.toLowerCase());
  for (const name of answer.headers.keys()) {
    if (MEANINGFUL.test(name) && !listed.includes(name)) fail(`header ${name}`);
  }
  // JSON.parse hides it, but a strict client refuses 2.0 for an integer.
  if (/":-?\d+\.0[,}]/.test(answer.text)) fail("an integer written as a float");
}

function pathItemAt({ paths }: Json, pathname: string) {
  const path = pathname.replace(/(.)\/$/, "$1");
  const matches = (template: string) =>
    new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  return paths[path] ?? paths[Object.keys(paths).find(matches) ?? ""];
}
