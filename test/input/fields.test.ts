import { expect, it } from "vitest";
import * as z from "zod";
import { amount, fields } from "../../src/core/input/fields.ts";
import { parseJson } from "../../src/core/input/json.ts";
import { validate } from "../../src/core/input/validate.ts";

const price = amount("The price", { min: 0, max: 10_000 });

it.each([
  ["describe", price.describe("The fee.")],
  ["meta", price.meta({ examples: [1] })],
  ["optional", price.optional()],
  ["optional, then describe", price.optional().describe("The fee.")],
  ["describe, then optional", price.describe("The fee.").meta({ title: "Fee" }).optional()],
  ["nullish", price.nullish()],
  ["default", price.default(1)],
  ["prefault", price.prefault(1)],
  ["readonly", price.readonly()],
  ["nonoptional", price.optional().nonoptional()],
  ["max", price.max(5000)],
  ["refine", price.refine((value) => value !== 13)],
  ["transform", price.transform((value) => value)],
])("an amount is still money after %s", (_, fee) => {
  const read = (text) => validate(fields({ fee }), parseJson(`{"fee": ${text}}`));
  expect(read('"2500.0"').input).toEqual({ fee: 2500 });
  for (const text of ["25.00", '"25.00"']) {
    expect(read(text).findings).toMatchObject([
      { message: expect.stringContaining("minor units") },
    ]);
  }
});

it.each([
  ["a list", z.array(price), "[25.00]"],
  ["a transformed object", fields({ price }).transform((value) => value), '{"price": 25.00}'],
])("an amount is still money inside %s", (_, fees, text) => {
  const { findings } = validate(fields({ fees }), parseJson(`{"fees": ${text}}`));
  expect(findings).toMatchObject([{ message: expect.stringContaining("minor units") }]);
});
