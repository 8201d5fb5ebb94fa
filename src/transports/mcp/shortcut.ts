// Building the SDK's server costs as much as a whole read does. So a tool call that the SDK's own
// classifier finds in order is answered here, and every other message goes through the server.
import { classifyInboundRequest, SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { isRecord } from "../../core/input/fields.ts";
import { callTool, findTool, resultMembers, type Visit } from "./call.ts";
import { serverInfo } from "./server.ts";

export async function answerPlainCall(
  headers: Headers,
  message: Record<string, unknown>,
  visit: Visit,
): Promise<Response | undefined> {
  const { id, method, params } = message;
  if (method !== "tools/call" || id === undefined || !isRecord(params)) return undefined;
  const { name, arguments: fields = {}, _meta, ...unusual } = params;
  const operation = findTool(visit.api, name);
  if (!operation || !isRecord(fields) || Object.keys(unusual).length > 0) return undefined;

  const version = headers.get("MCP-Protocol-Version") ?? undefined;
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: version,
    body: message,
  });
  const headersAgree = headers.get("Mcp-Method") === method && headers.get("Mcp-Name") === name;
  const isModern = kind === "modern" && version === "2026-07-28" && headersAgree;
  if (!isModern && !(kind === "legacy" && version === "2025-11-25")) return undefined;

  const members = [resultMembers(await callTool(operation, fields, visit))];
  if (isModern) {
    const meta = { [SERVER_INFO_META_KEY]: serverInfo(visit.api) };
    members.push('"resultType":"complete"', `"_meta":${JSON.stringify(meta)}`);
  }
  const body = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{${members.join()}}}`;
  return new Response(body, { headers: { "Content-Type": "application/json" } });
}
