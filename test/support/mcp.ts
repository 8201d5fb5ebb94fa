import { send } from "./http.ts";
import type { Fields, Json, SendOptions } from "./types.ts";

type RpcOptions = SendOptions & { version?: string };

export const PROTOCOL_VERSIONS = ["2025-11-25", "2026-07-28"];

/** The body and headers of a well-formed request, for `sendMessage`. */
export function messageOf(version: string, method: string, params: Fields = {}) {
  const _meta =
    version >= "2026"
      ? {
          "io.modelcontextprotocol/protocolVersion": version,
          "io.modelcontextprotocol/clientCapabilities": {},
        }
      : undefined;
  return {
    body: { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } },
    headers: {
      Accept: "application/json, text/event-stream",
      "MCP-Protocol-Version": version,
      "Mcp-Method": method,
      "Mcp-Name": params.name,
    },
  };
}

export const sendMessage = (options: SendOptions) =>
  send("POST /mcp", { ...options, idempotencyKey: null });

/** Sends one JSON-RPC request to /mcp. The other options are those of `send`. */
export function rpc(
  method: string,
  params?: Fields,
  { version = "2026-07-28", ...options }: RpcOptions = {},
) {
  const { body, headers } = messageOf(version, method, params);
  return sendMessage({ ...options, body, headers: { ...headers, ...options.headers } });
}

export const toolsFor = async ({ key }: { key: string }, version?: string): Promise<Fields[]> =>
  (await rpc("tools/list", {}, { key, version })).body.result.tools;

/** A tool's result, with its text parsed as `body`. */
export async function callTool(
  name: string,
  args?: Fields,
  options?: RpcOptions,
): Promise<Fields & { body: Json; data: Json; headers: Headers; isError?: boolean }> {
  const answer = await rpc("tools/call", { name, arguments: args }, options);
  const result = answer.body?.result;
  if (!result) throw new Error(`${name} gave no result: ${answer.status} ${answer.text}`);
  const body = JSON.parse(result.content[0].text);
  return { ...result, body, data: body.data, headers: answer.headers };
}
