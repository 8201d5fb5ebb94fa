import { isRecord } from "../../core/input/fields.ts";
import { safeText } from "../../core/problems/problem.ts";

const UNSUPPORTED_VERSION = -32022;

export const UNKNOWN_TOOL = "Unknown tool. Take the 'name' from tools/list.";

const ADVICE: Record<number, string> = {
  [-32000]: "Send an MCP-Protocol-Version of 2025-11-25 or 2026-07-28.",
  [-32020]: "The MCP-Protocol-Version, Mcp-Method and Mcp-Name headers must match the body.",
  [UNSUPPORTED_VERSION]: "Use one of the protocol versions in 'data.supported'.",
  [-32601]: "This server has tools and nothing else. Use tools/list and tools/call.",
  [-32602]:
    "The params are not valid. A call needs a 'name' from tools/list and an object as " +
    "'arguments'. On 2026-07-28, '_meta' needs the protocol version and the client's capabilities.",
};
const OTHERWISE = "This is not a JSON-RPC 2.0 message that this server can answer.";

/** The SDK's errors quote the caller and its validator, and a model may be shown them. */
export async function inOwnWords(response: Response): Promise<Response> {
  if (!response.body) return response;
  const message = await response.json<Record<string, unknown>>();
  if (isRecord(message.error)) {
    const code = Number(message.error.code);
    const { supported, requested } = isRecord(message.error.data) ? message.error.data : {};
    const versions = { supported, requested: safeText(String(requested)) };
    const data = code === UNSUPPORTED_VERSION ? versions : undefined;
    const isOurs = String(message.error.message).endsWith(UNKNOWN_TOOL);
    message.error = { code, message: isOurs ? UNKNOWN_TOOL : (ADVICE[code] ?? OTHERWISE), data };
  }
  return Response.json(message, response);
}

/** As the SDK answers any other method that a server lacks. */
export function methodNotFound(id: string | number): Response {
  return Response.json({ jsonrpc: "2.0", id, error: { code: -32601 } }, { status: 404 });
}

/** MCP requires a 403 here, against DNS rebinding. */
export function foreignOrigin(): Response {
  const error = { code: -32000, message: "This Origin is not among the setting CORS_ORIGINS." };
  return Response.json({ jsonrpc: "2.0", error, id: null }, { status: 403 });
}
