import * as z from "zod";
import { fromText } from "../../core/input/coerce.ts";
import { isRecord } from "../../core/input/fields.ts";
import { repeatedMembers } from "../../core/input/json.ts";
import { malformedJson } from "../../core/problems/catalogue.ts";
import { readJson } from "../http/body.ts";
import type { HttpContext } from "../http/context.ts";

const AnyObject = z.object({});

/** Any other name is the caller's text, which stays out of an error. */
const PROTOCOL_MEMBER = /^(jsonrpc|id|method|params(\.(name|arguments|cursor|_meta))?)$/;

export interface McpMessage {
  /** For the SDK, with no arguments in it: it would copy them, and lose how they were written. */
  envelope: Record<string, unknown>;
  toolArguments: Record<string, unknown>;
}

export async function readMessage(c: HttpContext): Promise<McpMessage> {
  const message = await readJson(c);
  // A batch would run many calls on one count of the rate limit.
  if (!isRecord(message)) throw malformedJson("is not one JSON-RPC message");

  const { envelope, toolArguments } = takeOutArguments(message);
  const repeated = repeatedMembers(envelope)[0]?.join(".");
  if (repeated !== undefined) {
    const member = PROTOCOL_MEMBER.test(repeated) ? `'${repeated}'` : "a member";
    throw malformedJson(`has ${member} more than once, with different values`);
  }
  return { envelope, toolArguments };
}

function takeOutArguments(message: Record<string, unknown>): McpMessage {
  // Clients send null for what they leave out, and some send the arguments as a JSON string.
  const envelope = withoutNulls(message, ["id"]);
  if (!isRecord(envelope.params)) return { envelope, toolArguments: {} };
  const { arguments: sent = {}, ...params } = withoutNulls(envelope.params);
  const parsed = typeof sent === "string" ? fromText(AnyObject, sent.trim() || "{}") : sent;
  return isRecord(parsed)
    ? { envelope: { ...envelope, params }, toolArguments: parsed }
    : { envelope, toolArguments: {} };
}

const withoutNulls = (members: object, except: string[] = []): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(members).filter(([name, value]) => value !== null || except.includes(name)),
  );
