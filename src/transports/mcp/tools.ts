import type { Tool } from "@modelcontextprotocol/server";
import { oncePer } from "../../core/once.ts";
import {
  describeOperation,
  idempotencyKeyOf,
  toolSchemaOf,
} from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";

export const toolOf = oncePer(buildTool);

function buildTool(operation: Operation): Tool {
  const { route, deprecated, consequence } = operation;
  const writes = operation.kind === "write";
  const input = toolSchemaOf(operation.input);
  // A lost call is resent under a new JSON-RPC id, so only an argument can carry the key.
  const withKey = writes && {
    properties: {
      ...input.properties,
      idempotency_key: toolSchemaOf(idempotencyKeyOf(operation)),
    },
    required: [...(input.required ?? []), "idempotency_key"],
  };
  return {
    name: operation.id,
    title: operation.summary,
    description: describeOperation(operation),
    inputSchema: { ...input, ...withKey } as Tool["inputSchema"],
    annotations: {
      readOnlyHint: !writes,
      // Hosts ask a person first for these. To MCP, anything but a plain addition is destructive.
      destructiveHint: writes && (consequence !== undefined || operation.status !== 201),
      idempotentHint: true,
      openWorldHint: consequence === "spends",
    },
    // The client's tool wrapper reads the route, to make the same call over HTTP.
    _meta: { route, deprecated, consequence },
  };
}
