import {
  createMcpHandler,
  isJSONRPCRequest,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { authenticate } from "../../core/access/authenticate.ts";
import type { Api } from "../../core/api.ts";
import { identify } from "../../core/pipeline.ts";
import { Problem } from "../../core/problems/problem.ts";
import { isSecureUrl } from "../../core/urls.ts";
import type { HttpContext } from "../http/context.ts";
import { allowsOrigin } from "../http/cors.ts";
import { readMessage } from "./message.ts";
import { foreignOrigin, inOwnWords, methodNotFound } from "./protocol-errors.ts";
import { mcpServer } from "./server.ts";

const NO_MESSAGE: Record<string, unknown> = {};

export async function serveMcp(c: HttpContext, api: Api): Promise<Response> {
  const context = c.get("context");
  const origin = c.req.header("Origin");
  // Over plain http, DNS rebinding can make any site's origin look like our own.
  const isOwn = (sent: string): boolean => sent === context.origin && isSecureUrl(new URL(sent));
  if (origin && !isOwn(origin) && !allowsOrigin(context.settings, origin)) {
    return foreignOrigin();
  }

  // The message decides how the request is counted, but a bad key still outranks a bad body.
  const reading = readMessage(c);
  const { method, params } = await reading.then(({ envelope }) => envelope).catch(() => NO_MESSAGE);
  const isToolCall = method === "tools/call";
  const tool = isToolCall && api.operations.find(({ id }) => id === Object(params).name);
  const caller = tool
    ? identify(tool, context)
    : authenticate(context, { meter: isToolCall ? "key" : "handshake" });
  await caller.catch((thrown: unknown) => {
    // A tool call gets its refusal as a result that the model can read, unless the key is bad.
    const isBadKey = thrown instanceof Problem && thrown.type.status === 401;
    if (isBadKey || !isToolCall) throw thrown;
  });

  context.headers["Cache-Control"] = "no-store";
  const { envelope, toolArguments } = await reading;
  const server = mcpServer({ api, caller, context, toolArguments });
  const response = await exchange(asSdkExpects(c.req.raw), envelope, server);
  // The key died after it was authenticated. Clients sign in again only on an HTTP 401.
  if (context.problem?.type.status === 401) throw context.problem;
  // An answer from one of our handlers needs no rewording, and is not parsed again.
  return context.log.operation ? response : inOwnWords(response);
}

/** The answer is JSON whatever the client accepts, and the body has been read as JSON already. */
function asSdkExpects({ url, method, headers: sent }: Request): Request {
  const headers = new Headers(sent);
  headers.set("Accept", "application/json, text/event-stream");
  headers.set("Content-Type", "application/json");
  return new Request(url, { method, headers });
}

async function exchange(request: Request, parsedBody: unknown, server: Server): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody))) {
    // The handler would serve this one itself, though nothing here ever notifies.
    if (isJSONRPCRequest(parsedBody) && parsedBody.method === "subscriptions/listen") {
      return methodNotFound(parsedBody.id);
    }
    const handler = createMcpHandler(() => server, { legacy: "reject", maxSubscriptions: 0 });
    return handler.fetch(request, { parsedBody });
  }
  // The handler could serve 2025-11-25 too, but only as an event stream, which costs more.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody });
}
