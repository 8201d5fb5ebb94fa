import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { type Grant, holdsScope } from "../../core/access/grant.ts";
import type { Api } from "../../core/api.ts";
import type { RequestContext } from "../../core/context.ts";
import { instructionsOf } from "../../core/instructions.ts";
import { perform } from "../../core/pipeline.ts";
import { UNKNOWN_TOOL } from "./protocol-errors.ts";
import { toolOf } from "./tools.ts";

/** One request to /mcp. A tool call's `caller` may hold a refusal, which becomes its result. */
interface McpRequest {
  api: Api;
  caller: Promise<Grant | undefined>;
  context: RequestContext;
  toolArguments: Record<string, unknown>;
}

/** These go on the HTTP answer too, for a client that reads them there. */
const PASSED_ON = ["Retry-After", "RateLimit", "RateLimit-Policy", "Idempotency-Replayed"];

/** The SDK wants a server for each request. It is the low-level one, which validates no input. */
export function mcpServer(request: McpRequest): Server {
  const { api, caller, context } = request;
  const { name, title, version, operations } = api;
  const instructions = instructionsOf(api, context.env);
  const server = new Server(
    { name, title, version },
    { capabilities: { tools: {} }, instructions },
  );

  server.setRequestHandler("tools/list", async () => {
    context.log.operation = "tools/list";
    const grant = await caller;
    const allowed = operations.filter(
      ({ scopes, httpOnly }) => !httpOnly && grant && holdsScope(grant, scopes),
    );
    return { tools: allowed.map(toolOf) };
  });
  server.setRequestHandler("tools/call", ({ params }) => callTool(params.name, request));
  return server;
}

async function callTool(
  name: string,
  { api, caller, context, toolArguments: fields }: McpRequest,
): Promise<CallToolResult> {
  const operation = api.operations.find(({ id, httpOnly }) => id === name && !httpOnly);
  if (!operation) throw new ProtocolError(ProtocolErrorCode.InvalidParams, UNKNOWN_TOOL);

  const incoming = { operation, caller, pathFields: fields, read: () => ({ fields }) };
  const { status, headers, body } = await perform(api, incoming, context);
  for (const header of PASSED_ON) {
    if (headers[header]) context.headers[header] = headers[header];
  }
  const content = [{ type: "text" as const, text: body }];
  return status < 400
    ? { content, structuredContent: JSON.parse(body) }
    : { content, isError: true };
}
