import type { ListedTool } from "../client.ts";

/** A function-calling definition. `parameters` is JSON Schema. */
export interface ToolDefinition {
  name: string;
  description: string;
  parameters: ListedTool["inputSchema"];
}

const ON_REPEATS =
  "Each call is a new action, except that after outcome 'unknown' the same call resumes the first.";

/** An MCP tool, for a caller who holds no idempotency key. */
export function definitionOf({
  name,
  description,
  inputSchema,
  annotations,
}: ListedTool): ToolDefinition {
  const { idempotency_key: _, ...properties } = inputSchema.properties ?? {};
  const required = (inputSchema.required ?? []).filter((field) => field in properties);
  return {
    name,
    description: annotations.readOnlyHint ? description : `${description} ${ON_REPEATS}`,
    parameters: { ...inputSchema, properties, required },
  };
}
