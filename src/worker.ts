import type { Hono, MiddlewareHandler } from "hono";
import { type Api, newWorkContext, settingsProblem } from "./core/api.ts";
import type { Env } from "./core/env.ts";
import { runJobs } from "./core/jobs.ts";
import { once } from "./core/once.ts";
import type { HttpEnv } from "./core/resource.ts";
import { settingsOrDefaults } from "./core/settings.ts";
import { deadEndsAsPages } from "./discovery/dead-ends.ts";
import { discoveryFolders, discoveryRoutes } from "./discovery/index.ts";
import { failingProxy, withSandbox } from "./sandbox/index.ts";
import { hookRoutes } from "./transports/http/hooks.ts";
import { operationRoutes } from "./transports/http/operations.ts";
import { createServer } from "./transports/http/server.ts";
import { mcpRoute } from "./transports/mcp/route.ts";

const serve = (api: Api, middleware: MiddlewareHandler<HttpEnv>[] = []): Hono<HttpEnv> =>
  createServer(api, {
    middleware: [deadEndsAsPages(api), ...middleware],
    folders: discoveryFolders(api),
    routes: [...operationRoutes(api), ...hookRoutes(api), mcpRoute(api), ...discoveryRoutes(api)],
  });

/** Puts an API behind HTTP, MCP and the discovery pages, and its jobs on the cron. */
export function createWorker(api: Api): ExportedHandler<Env> {
  const server = serve(api);
  const sandboxServer = once(() => serve(withSandbox(api), [failingProxy]));
  return {
    fetch: (request, env, ctx) =>
      (settingsOrDefaults(env).SANDBOX ? sandboxServer() : server).fetch(request, env, ctx),
    async scheduled(_, env, ctx) {
      const problem = settingsProblem(api, env);
      if (problem) throw new Error(problem.details.detail);
      const jobs = api.resources.flatMap((resource) => Object.entries(resource.jobs ?? {}));
      await runJobs(jobs, newWorkContext(api, env, ctx));
    },
  };
}
