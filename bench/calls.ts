// How a caller makes, checks and times calls. It runs inside workerd, and in Node for the socket.
import { type ApiError, type CallOptions, type Client, createClient } from "../client/index.ts";

export const INTERFACES = ["HTTP", "MCP 2025-11-25", "MCP 2026-07-28", "client"] as const;
export type Interface = (typeof INTERFACES)[number];

export type Input = Record<string, unknown>;

export interface Call {
  /** An operationId, or "tools/list". */
  id: string;
  route: string;
  /** The HTTP status of a success. */
  status: number;
  apiKey: string;
  input: Input;
  idempotencyKey?: string;
  /** Over HTTP, the caller goes away after this long, and the outcome is "HUNG_UP". */
  hangUpAfterMs?: number;
  /** "ok", "replayed" or error codes. Any other outcome stops the run. */
  expect: string[];
}

export interface Load {
  calls: Call[];
  via: Interface;
  callers: number;
}

export interface Timings {
  totalMs: number;
  /** In the order of the calls. workerd's clock ticks in whole milliseconds. */
  eachMs: number[];
  outcomes: string[];
  ids: (string | undefined)[];
  lastData?: Input;
}

interface Body {
  data?: Input;
  meta?: { replayed?: boolean };
  error_code?: string;
  status?: number;
}

export interface Server {
  origin: string;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

export async function play(server: Server, { calls, via, callers }: Load): Promise<Timings> {
  const send = senderFor(server, via);
  const timings: Timings = { totalMs: 0, eachMs: [], outcomes: [], ids: [] };
  const queue = calls.entries();

  async function caller(): Promise<void> {
    for (const [index, call] of queue) {
      const sent = performance.now();
      const body = await send(call);
      timings.eachMs[index] = performance.now() - sent;
      const outcome = body.error_code ?? (body.meta?.replayed ? "replayed" : "ok");
      if (!call.expect.includes(outcome)) throw unexpected(call, outcome, body);
      timings.outcomes[index] = outcome;
      timings.ids[index] = body.data?.id as string | undefined;
      timings.lastData = body.data;
    }
  }
  const started = performance.now();
  await Promise.all(Array.from({ length: callers }, caller));
  return { ...timings, totalMs: performance.now() - started };
}

const unexpected = (call: Call, got: unknown, body: unknown): Error =>
  new Error(`${call.id} should be ${call.expect} but got ${got}: ${JSON.stringify(body)}`);

function senderFor(server: Server, via: Interface): (call: Call) => Promise<Body> {
  if (via === "HTTP") return (call) => overHttp(server, call);
  if (via === "client") return throughClient(server);
  return (call) => overMcp(server, call, via.replace("MCP ", ""));
}

const headersOf = ({ apiKey }: Call): Record<string, string> => ({
  Authorization: `Bearer ${apiKey}`,
  "Content-Type": "application/json",
});

async function overHttp(server: Server, call: Call): Promise<Body> {
  const [method, path = ""] = call.route.split(" ");
  const { id, ...fields } = call.input;
  const url = server.origin + path.replace("{id}", String(id));
  const headers = headersOf(call);
  if (call.idempotencyKey) headers["Idempotency-Key"] = call.idempotencyKey;

  const signal = call.hangUpAfterMs ? AbortSignal.timeout(call.hangUpAfterMs) : undefined;
  const query = (): URLSearchParams => new URLSearchParams(fields as Record<string, string>);
  const response = await (method === "GET"
    ? server.fetch(`${url}?${query()}`, { headers, signal })
    : server.fetch(url, { method, headers, signal, body: JSON.stringify(fields) })
  ).catch((error) => (signal?.aborted ? undefined : Promise.reject(error)));
  if (!response) return { error_code: "HUNG_UP" };
  const body = await response.json<Body>();
  if (response.status !== (body.status ?? call.status))
    throw unexpected(call, response.status, body);
  return body;
}

interface McpBody extends Body {
  result?: { tools?: unknown[]; structuredContent?: Body; content: [{ text: string }] };
}

async function overMcp(server: Server, call: Call, version: string): Promise<Body> {
  const method = call.id === "tools/list" ? call.id : "tools/call";
  const params: Input = {};
  const headers = headersOf(call);
  headers.Accept = "application/json, text/event-stream";
  headers["MCP-Protocol-Version"] = version;
  if (method === "tools/call") {
    params.name = call.id;
    params.arguments = { ...call.input, idempotency_key: call.idempotencyKey };
  }
  if (version >= "2026") {
    headers["Mcp-Method"] = method;
    if (params.name) headers["Mcp-Name"] = call.id;
    params._meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
  }

  const message = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const response = await server.fetch(`${server.origin}/mcp`, {
    method: "POST",
    headers,
    body: message,
  });
  const { result, ...body } = await response.json<McpBody>();
  // A bad key is refused as over HTTP, before MCP sees the message.
  if (response.status === body.status) return body;
  if (response.status !== 200 || !result) throw unexpected(call, response.status, body);
  if (result.tools) return {};
  return result.structuredContent ?? JSON.parse(result.content[0].text);
}

function throughClient({ origin, fetch }: Server): (call: Call) => Promise<Body> {
  const clients = new Map<string, Client>();
  return ({ apiKey, route, input, idempotencyKey }) => {
    // One try, so that no failure hides behind a retry.
    const client =
      clients.get(apiKey) ?? createClient({ baseUrl: origin, apiKey, fetch, maxTries: 1 });
    clients.set(apiKey, client);
    const untyped = client.call as (
      route: string,
      input: Input,
      options: CallOptions,
    ) => Promise<Body>;
    return untyped(route, input, { idempotencyKey }).catch((error: ApiError) => error.problem);
  };
}
