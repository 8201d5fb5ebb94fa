import type { Tool } from "@modelcontextprotocol/server";
import { oncePer } from "../../core/once.ts";
import {
  describeOperation,
  idempotencyKeySchema,
  inputSchemaOf,
} from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";

export const toolOf = oncePer(buildTool);

function buildTool(operation: Operation): Tool {
  const writes = operation.kind === "write";
  const input = inputSchemaOf(operation);
  // A lost call is resent under a new JSON-RPC id, so only an argument can carry the key.
  const withKey = writes && {
    properties: { ...input.properties, idempotency_key: idempotencyKeySchema(operation) },
    required: [...(input.required ?? []), "idempotency_key"],
  };
  return {
    name: operation.id,
    title: operation.summary,
    description: describeOperation(operation),
    inputSchema: { ...input, ...withKey } as Tool["inputSchema"],
    annotations: {
      readOnlyHint: !writes,
      // To MCP, anything but a plain addition is destructive.
      destructiveHint: writes && operation.status !== 201,
      idempotentHint: true,
      openWorldHint: false,
    },
    // The client's tool wrapper reads the route, to make the same call over HTTP.
    _meta: { route: operation.route, deprecated: operation.deprecated },
  };
}
