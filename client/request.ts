import { ApiError, ownProblem, type Write } from "./error.ts";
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
export function requestFor(route: string, input: Fields, ownKey?: string): Outgoing {
  const [method = "", template = ""] = route.split(" ");
  const idempotencyKey = method === "GET" ? undefined : (ownKey ?? crypto.randomUUID());
  const refuse = (field: string, rule: string): never => {
    const message = `'${field}' must be ${rule}.`;
    const errors = [{ field, code: "invalid_value", message }];
    const next_action = "Correct the field in 'errors' and send again.";
    const write: Write | undefined =
      idempotencyKey === undefined ? undefined : { idempotencyKey, outcome: "not_applied" };
    throw new ApiError(
      ownProblem("INVALID_CALL", `${message} Nothing was sent.`, { errors, next_action }),
      write,
    );
  };

  if (!/^[A-Z]+ \//.test(route)) refuse("route", "a method and a path, such as GET /me");
  const rest = { ...input };
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    const segment = asText(input[field] ?? "");
    delete rest[field];
    // However they are encoded, URLs take these as steps to another route.
    if (/^\.{0,2}$/.test(segment)) refuse(field, "an id");
    return encodeURIComponent(segment.toWellFormed());
  });
  if (idempotencyKey === undefined) return { method, path: path + queryOf(rest), headers: {} };

  if (!fitsHeader(idempotencyKey)) refuse("idempotencyKey", "printable ASCII, with no outer space");
  const headers = { "Content-Type": "application/json", "Idempotency-Key": idempotencyKey };
  return { method, path, headers, body: JSON.stringify(rest), idempotencyKey };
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
