// Building blocks for output schemas, which describe answers in the spec and type the client.
import * as z from "zod";
import { fieldKinds } from "./input/fields.ts";

export const timestamp = (about: string): z.ZodISODateTime =>
  z.iso.datetime().describe(`${about}, in UTC.`);

export const money = (about: string): z.ZodInt =>
  z
    .int()
    .min(0)
    .describe(`${about}, in minor units of the currency.`)
    .register(fieldKinds, { kind: "money" });

export const currency = z.string().describe("The ISO 4217 code of the amounts, such as USD.");
