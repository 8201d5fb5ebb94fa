// Building blocks for output schemas, which describe answers in the spec and type the client.
import * as z from "zod";
import { fieldKinds } from "./input/fields.ts";

// Shared, since making one for each field slows a cold start.
const dateTime = z.iso.datetime();
const minorUnits = z.int().min(0);

export const timestamp = (about: string): z.ZodISODateTime =>
  dateTime.describe(`${about}, in UTC.`);

export const money = (about: string): z.ZodInt =>
  minorUnits
    .describe(`${about}, in minor units of the currency.`)
    .register(fieldKinds, { kind: "money" });

export const currency = z.string().describe("The ISO 4217 code of the amounts, such as USD.");
