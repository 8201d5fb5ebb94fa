// Whole MCP messages, for tests that bend the parts which `rpc` fills in.
import { send } from "../support/http.js";

export function messageOf(version, method, params = {}) {
  const _meta =
    version >= "2026"
      ? {
          "io.modelcontextprotocol/protocolVersion": version,
          "io.modelcontextprotocol/clientCapabilities": {},
        }
      : {};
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

export const sendMessage = (options) => send("POST /mcp", { ...options, idempotencyKey: null });
