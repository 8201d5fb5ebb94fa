import type { ListedTool } from "../client.ts";
import { invalidCall, type Problem } from "../error.ts";
import { InvalidMember, plainInput } from "../input.ts";
import { type Fields, isFields } from "../json.ts";
import { parseArguments } from "./arguments.ts";
import { invalidArguments } from "./results.ts";

export interface ToolCall {
  tool: ListedTool;
  input: Fields;
  /** Equal for two calls that send the same, whatever their member order and nulls. */
  exact: string;
}

/** Takes arguments as models give them: one JSON object, its text, or nothing. */
export function toolCallOf(tool: ListedTool, args: unknown): ToolCall | { problem: Problem } {
  try {
    const sent = typeof args === "string" ? parseArguments(args.trim() || "{}") : (args ?? {});
    if (!isFields(sent)) return { problem: invalidArguments };
    // A model may invent a new key for a repeat, or one key for everything.
    const { idempotency_key: _, ...fields } = plainInput(sent);
    const input = sortedWithoutNulls(fields) as Fields;
    return { tool, input, exact: `${tool.name}:${JSON.stringify(input)}` };
  } catch (error) {
    if (!(error instanceof InvalidMember)) return { problem: invalidArguments };
    return { problem: invalidCall(error.field, error.message, "The field named in 'errors'") };
  }
}

function sortedWithoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedWithoutNulls);
  if (!isFields(value) || JSON.isRawJSON(value)) return value;
  const names = Object.keys(value).filter((name) => value[name] !== null);
  return Object.fromEntries(names.sort().map((name) => [name, sortedWithoutNulls(value[name])]));
}
