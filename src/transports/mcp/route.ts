import type { Api } from "../../core/api.ts";
import { refuse } from "../http/context.ts";
import type { HttpRoute } from "../http/server.ts";

export const mcpRoute = (api: Api): HttpRoute => ({
  method: "POST",
  path: "/mcp",
  async handle(c) {
    // The SDK takes longer to load than a write to commit, so only MCP's callers wait for it.
    const { serveMcp } = await import("./serve.ts");
    return serveMcp(c, api).catch((thrown: unknown) => refuse(c, thrown));
  },
});
