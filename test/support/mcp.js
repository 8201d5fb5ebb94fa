import { send } from "./http.js";

export const PROTOCOL_VERSIONS = ["2025-11-25", "2026-07-28"];

/** Sends one JSON-RPC request to /mcp. The other options are those of `send`. */
export function rpc(method, params = {}, { version = "2026-07-28", headers, ...options } = {}) {
  const _meta =
    version >= "2026"
      ? {
          "io.modelcontextprotocol/protocolVersion": version,
          "io.modelcontextprotocol/clientCapabilities": {},
        }
      : undefined;
  return send("POST /mcp", {
    ...options,
    idempotencyKey: null,
    body: { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } },
    headers: {
      Accept: "application/json, text/event-stream",
      "MCP-Protocol-Version": version,
      "Mcp-Method": method,
      "Mcp-Name": params.name,
      ...headers,
    },
  });
}

/** A tool's result, with its text parsed as `body`. */
export async function callTool(name, args, options) {
  const answer = await rpc("tools/call", { name, arguments: args }, options);
  const result = answer.body?.result;
  if (!result) throw new Error(`${name} gave no result: ${answer.status} ${answer.text}`);
  const body = JSON.parse(result.content[0].text);
  return { ...result, body, data: body.data, headers: answer.headers };
}
