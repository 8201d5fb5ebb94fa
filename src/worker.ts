import type { Hono, MiddlewareHandler } from "hono";
import type { Api } from "./core/api.ts";
import type { Env } from "./core/env.ts";
import { type Jobs, runJobs } from "./core/jobs.ts";
import { once } from "./core/once.ts";
import { loadSettings } from "./core/settings.ts";
import { discoveryRoutes } from "./discovery/index.ts";
import { failingProxy, withSandbox } from "./sandbox/index.ts";
import type { HttpEnv } from "./transports/http/context.ts";
import { operationRoutes } from "./transports/http/operations.ts";
import { createServer } from "./transports/http/server.ts";
import { mcpRoute } from "./transports/mcp/route.ts";

const serve = (api: Api, middleware?: MiddlewareHandler<HttpEnv>[]): Hono<HttpEnv> =>
  createServer([...operationRoutes(api), mcpRoute(api), ...discoveryRoutes(api)], middleware);

/** Puts an API behind HTTP, MCP and the discovery pages, and its jobs on the cron. */
export function createWorker(api: Api, jobs: Jobs): ExportedHandler<Env> {
  const server = serve(api);
  const sandboxServer = once(() => serve(withSandbox(api), [failingProxy]));
  return {
    fetch: (request, env, ctx) =>
      (loadSettings(env).settings.SANDBOX ? sandboxServer() : server).fetch(request, env, ctx),
    scheduled: (_, env) => runJobs(jobs, env),
  };
}
