import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { type Grant, holdsScope } from "../../core/access/grant.ts";
import type { Answer } from "../../core/answer.ts";
import { type Api, instructionsOf } from "../../core/api.ts";
import type { RequestContext } from "../../core/context.ts";
import { perform } from "../../core/pipeline.ts";
import { toolOf } from "./tools.ts";

/** The SDK wants a server for each request. It is the low-level one, which validates no input. */
export function mcpServer(api: Api, admission: Promise<Grant>, context: RequestContext): Server {
  const operations = api.operations.filter(({ httpOnly }) => !httpOnly);
  const server = new Server(
    { name: api.name, title: api.title, version: api.version },
    { capabilities: { tools: {} }, instructions: instructionsOf(api) },
  );

  server.setRequestHandler("tools/list", async () => {
    context.log.operation = "tools/list";
    const caller = await admission;
    return { tools: operations.filter(({ scope }) => holdsScope(caller, scope)).map(toolOf) };
  });

  server.setRequestHandler("tools/call", async ({ params }) => {
    const operation = operations.find(({ id }) => id === params.name);
    if (!operation) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown tool");
    const fields = params.arguments ?? {};
    const incoming = { operation, admission, pathFields: fields, read: () => ({ fields }) };
    const answer = await perform(incoming, context, api.intercept);
    // So that the HTTP answer says, as ever, how long to wait or that this was a replay.
    for (const name of ["Retry-After", "RateLimit", "RateLimit-Policy", "Idempotency-Replayed"]) {
      if (answer.headers[name]) context.headers[name] = answer.headers[name];
    }
    return toolResult(answer);
  });
  return server;
}

function toolResult({ status, body }: Answer): CallToolResult {
  const content = [{ type: "text" as const, text: body }];
  return status < 400
    ? { content, structuredContent: JSON.parse(body) }
    : { content, isError: true };
}
