import type { ListedTool } from "../client.ts";
import { type Fields, isFields } from "../json.ts";

export interface ToolCall {
  tool: ListedTool;
  input: Fields;
  /** Equal for two calls that send the same, whatever their member order and nulls. */
  exact: string;
  /**
   * Equal also when they differ as "2" does from 2, or in letter case or spaces. It finds a kept
   * key, where erring is safe: the server refuses a key that served another meaning.
   */
  alike: string;
}

/** Takes arguments as models give them. Undefined unless they are one JSON object, or nothing. */
export function toolCallOf(tool: ListedTool, args: unknown): ToolCall | undefined {
  try {
    const sent: unknown = typeof args === "string" ? JSON.parse(args.trim() || "{}") : (args ?? {});
    if (!isFields(sent)) return undefined;
    // A model may invent a new key for a repeat, or one key for everything.
    const { idempotency_key: _, ...fields } = sent;
    const json = JSON.stringify(fields, sortedWithoutNulls);
    const exact = `${tool.name}:${json}`;
    const alike = exact.toLowerCase().replace(/["\\\s]/g, "");
    return { tool, input: JSON.parse(json), exact, alike };
  } catch {
    return undefined;
  }
}

function sortedWithoutNulls(_: string, value: unknown): unknown {
  if (!isFields(value)) return value;
  const names = Object.keys(value).filter((name) => value[name] !== null);
  return Object.fromEntries(names.sort().map((name) => [name, value[name]]));
}
