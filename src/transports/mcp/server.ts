import {
  type Implementation,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { holdsScope } from "../../core/access/grant.ts";
import { type Api, instructionsOf } from "../../core/api.ts";
import { callTool, findTool, resultMembers, type Visit } from "./call.ts";
import { toolOf } from "./tools.ts";

export const serverInfo = ({ name, title, version }: Api): Implementation => ({
  name,
  title,
  version,
});

/** The SDK wants a server for each request. It is the low-level one, which validates no input. */
export function mcpServer(visit: Visit): Server {
  const { api, admission, context } = visit;
  const options = { capabilities: { tools: {} }, instructions: instructionsOf(api) };
  const server = new Server(serverInfo(api), options);

  server.setRequestHandler("tools/list", async () => {
    context.log.operation = "tools/list";
    const caller = await admission;
    const allowed = api.operations.filter(
      ({ scope, httpOnly }) => !httpOnly && holdsScope(caller, scope),
    );
    return { tools: allowed.map(toolOf) };
  });

  server.setRequestHandler("tools/call", async ({ params }) => {
    const operation = findTool(api, params.name);
    if (!operation) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown tool");
    return JSON.parse(
      `{${resultMembers(await callTool(operation, params.arguments ?? {}, visit))}}`,
    );
  });
  return server;
}
