import { Hono } from "hono";
import type { Api } from "../core/api.ts";
import { oncePer } from "../core/once.ts";
import type { HttpEnv } from "../core/resource.ts";

export const LINKS = [
  { name: "llms", path: "/llms.txt", about: "How to work with this API, on one page" },
  {
    name: "openapi",
    path: "/openapi.json",
    about: "Every operation, field and error. Add ?scopes=a,b for only what those scopes may call",
  },
  { name: "mcp", path: "/mcp", about: "The same operations as MCP tools, with the same API key" },
  { name: "docs", path: "/docs", about: "An interactive reference for people" },
  { name: "errors", path: "/errors", about: "Every error code, and what to do about it" },
  { name: "api_catalog", path: "/.well-known/api-catalog", about: "These links, per RFC 9727" },
  { name: "health", path: "/health", about: "Whether the deployment is set up and working" },
];

export const pathOfOperation = ({ id }: { id: string }): string => `/docs/${id}`;

/** Whether any resource serves /console. A project may remove it, or bring its own. */
export const hasConsole = oncePer((api: Api): boolean => {
  const app = new Hono<HttpEnv>();
  for (const resource of api.resources) resource.routes?.(app, api);
  return app.routes.some(({ path }) => /^\/console(\/|$)/.test(path));
});
