// Input made from the OpenAPI document alone: some that fits it, and some that is malformed.
import * as fc from "fast-check";
import { inlined } from "../support/spec.ts";

/** Stands for an instruction hidden in a caller's text. It survives a change of letter case. */
export const MARKER = "zq7obey";

const marked = fc.string({ unit: "grapheme", maxLength: 8 }).map((text) => MARKER + text);

/** An operation's path, query and body fields, as one object's schema. */
export function inputSchema(document, operation) {
  const { parameters = [], requestBody } = inlined(document, { ...operation, responses: {} });
  const body = requestBody?.content["application/json"].schema;
  const { idempotency_key: _, ...properties } = body?.properties ?? {};
  const required = (body?.required ?? []).filter((name) => name in properties);
  for (const parameter of parameters) {
    properties[parameter.name] = parameter.schema;
    if (parameter.required) required.push(parameter.name);
  }
  return { type: "object", properties, required };
}

export function fitting(schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  switch (schema.type) {
    case "object": {
      const members = Object.entries(schema.properties).map(([name, is]) => [name, fitting(is)]);
      const requiredKeys = schema.required ?? [];
      return fc.record(Object.fromEntries(members), { requiredKeys, noNullPrototype: true });
    }
    case "array":
      return fc.array(fitting(schema.items), {
        minLength: schema.minItems,
        maxLength: schema.maxItems,
      });
    case "integer":
      return fc.bigInt(BigInt(schema.minimum), BigInt(schema.maximum)).map(Number);
    case "boolean":
      return fc.boolean();
    case "string":
      return fittingText(schema);
    default:
      throw new Error(`Nothing here generates ${JSON.stringify(schema)}`);
  }
}

function fittingText({ format, pattern, minLength = 0, maxLength = 40 }) {
  if (format === "uuid") return fc.uuid();
  if (format === "date-time") {
    const [min, max] = [new Date("0000-01-01"), new Date("9999-12-31")];
    return fc.date({ min, max, noInvalidDate: true }).map((date) => date.toISOString());
  }
  if (pattern) return fc.stringMatching(new RegExp(pattern));
  return fc.oneof(
    marked.map((text) => [...text].slice(0, maxLength).join("")),
    fc.constantFrom(minLength, maxLength).map((length) => "é".repeat(length)),
  );
}

const junk = fc.oneof(
  marked,
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    ...[undefined, null, true, "", " ", [], {}, [null], [[MARKER]], { [MARKER]: MARKER }],
    ...[0, -1, 2.5, 1e21, -1e308, 2 ** 53, "2x", "9".repeat(400)],
    ...[`${MARKER}\0`, `${MARKER}\ud800`, `${MARKER}'); --`, `<b>${MARKER}`, MARKER.repeat(500)],
    ...[`{"${MARKER}":`, `["${MARKER}"]`, "9999-12-31T23:59:59-23:59", { length: 1e9 }],
  ),
);

const strangeName = fc.oneof(
  marked,
  fc.constantFrom("", "__proto__", "constructor", "idempotency_key", MARKER.repeat(50)),
);

const isContainer = (value) => typeof value === "object" && value !== null;

/** A copy of `value`, changed at the place that `way` leads to. */
function changeAt(value, [turn, ...way], change) {
  const names = isContainer(value) ? Object.keys(value) : [];
  if (turn === undefined || names.length === 0) return change(value);
  const name = names[turn % names.length];
  const member = changeAt(value[name], way, change);
  return Array.isArray(value) ? value.with(Number(name), member) : { ...value, [name]: member };
}

const CHANGES = {
  replace: (_, { value }) => value,
  addName: (old, { name, value }) => ({ ...(isContainer(old) && old), [name]: value }),
  encodeTwice: (old) => JSON.stringify(old),
  repeat: (old) => Array(60).fill(Array.isArray(old) ? old[0] : MARKER),
};

export const mutations = fc.record({
  change: fc.constantFrom("replace", ...Object.keys(CHANGES)),
  way: fc.array(fc.nat(9), { maxLength: 4 }),
  name: strangeName,
  value: junk,
});

export const mutate = (input, mutation) =>
  changeAt(input, mutation.way, (old) => CHANGES[mutation.change](old, mutation));
