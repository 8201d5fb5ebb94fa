import { ApiError, invalidCall } from "./error.ts";
import { InvalidMember, plainInput } from "./input.ts";
import type { Fields } from "./json.ts";

/** Built once, so that every try sends the same bytes. */
export interface Outgoing {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  /** Absent when the request can change nothing. */
  idempotencyKey?: string;
}

/** Spreads flat input over the route's path, and its query (GET) or body. */
export function requestFor(route: string, input: unknown, idempotencyKey?: string): Outgoing {
  if (!/^[A-Z]+ \//.test(route)) {
    throw new InvalidMember(["route"], "must be a method and a path, such as GET /me");
  }
  const [method = "", template = ""] = route.split(" ");
  const rest = plainInput(input);
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    const segment = asText(rest[field] ?? "");
    delete rest[field];
    // However they are encoded, URLs take these as steps to another route.
    if (/^\.{0,2}$/.test(segment)) throw new InvalidMember([field], "must be an id");
    return encodeURIComponent(segment.toWellFormed());
  });
  if (method === "GET") return { method, path: path + queryOf(rest), headers: {} };

  const headers: Outgoing["headers"] = { "Content-Type": "application/json" };
  if (idempotencyKey !== undefined) {
    if (!fitsHeader(idempotencyKey)) {
      throw new InvalidMember(["idempotencyKey"], "must be printable ASCII, with no outer space");
    }
    headers["Idempotency-Key"] = idempotencyKey;
  }
  return { method, path, headers, body: JSON.stringify(rest), idempotencyKey };
}

/** Runs a step that comes before sending, and turns its InvalidMember into an ApiError. */
export function orInvalidCall<Value>(step: () => Value, idempotencyKey?: string): Value {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof InvalidMember)) throw error;
    throw new ApiError(
      invalidCall(error.field, error.message),
      idempotencyKey === undefined ? undefined : { idempotencyKey, outcome: "not_applied" },
    );
  }
}

/** Whether a header would carry the text unchanged. */
export const fitsHeader = (text: string): boolean => /^[!-~]([ -~]*[!-~])?$/.test(text);

const asText = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);

function queryOf(fields: Fields): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    if (value != null) query.set(name, asText(value));
  }
  return query.size > 0 ? `?${query}` : "";
}

const MCP_VERSION = "2026-07-28";

export const toolListRequest: Outgoing = {
  method: "POST",
  path: "/mcp",
  headers: {
    Accept: "application/json, text/event-stream",
    "Content-Type": "application/json",
    "MCP-Protocol-Version": MCP_VERSION,
    "Mcp-Method": "tools/list",
  },
  body: JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/list",
    params: {
      _meta: {
        "io.modelcontextprotocol/protocolVersion": MCP_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
      },
    },
  }),
};
