import * as z from "zod";
import { isRecord } from "../../core/input/fields.ts";
import { tidyMember } from "../../core/input/tidy.ts";
import { malformedJson } from "../../core/problems/catalogue.ts";
import { readJson } from "../http/body.ts";
import type { HttpContext } from "../http/context.ts";

/** The SDK validates by recursion, so a deeper message could overflow the stack. */
const MAX_DEPTH = 32;

const AnyObject = z.object({});

export async function readMessage(c: HttpContext): Promise<Record<string, unknown>> {
  const message = await readJson(c);
  // A batch would run many calls on one count of the rate limit.
  if (!isRecord(message)) throw malformedJson("is not one JSON-RPC message");
  const { params } = message;
  if (!isRecord(params)) return message;

  // The SDK does not look inside the arguments, which get the operation's own errors.
  if (isDeeperThan(MAX_DEPTH, { ...params, arguments: null })) {
    throw malformedJson(`is nested more than ${MAX_DEPTH} levels deep`);
  }
  // It would refuse the null, or the JSON string, that some clients send for them.
  if ("arguments" in params) params.arguments = tidyMember(AnyObject, params.arguments ?? {});
  return message;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(levels - 1, member));
}
