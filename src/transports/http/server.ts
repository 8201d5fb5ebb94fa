import { Hono, type MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { TrieRouter } from "hono/router/trie-router";
import type { Api } from "../../core/api.ts";
import { once } from "../../core/once.ts";
import { fillPath, type Method } from "../../core/operations/operation.ts";
import { methodNotAllowed, unknownPath } from "../../core/problems/catalogue.ts";
import { Problem } from "../../core/problems/problem.ts";
import type { HttpEnv } from "../../core/resource.ts";
import { type HttpContext, refuse, withRequestContext } from "./context.ts";
import { corsIfConfigured } from "./cors.ts";

export interface HttpRoute {
  method: Method;
  /** In OpenAPI's form: /keys/{id}. */
  path: string;
  handle(c: HttpContext): Promise<Response> | Response;
}

/** Many fixed routes under one path. They are made when one is asked for, to spare a cold start. */
export interface HttpFolder {
  path: string;
  routes(): HttpRoute[];
}

interface Served {
  middleware: MiddlewareHandler<HttpEnv>[];
  folders: HttpFolder[];
  routes: HttpRoute[];
}

/** Serves the routes, and answers everything else with a problem. */
export function createServer(api: Api, { middleware, folders, routes }: Served): Hono<HttpEnv> {
  // The default would first try, and fail, to compile these routes into one expression.
  const app = new Hono<HttpEnv>({ strict: false, router: new TrieRouter() });
  app.use(withRequestContext(api), corsIfConfigured, ...middleware);
  for (const resource of api.resources) resource.routes?.(app, api);

  // Fixed paths first, so that /rooms/free is never taken for a room's id.
  for (const folder of folders) {
    const routesByPath = once(() => byPath(folder.routes()));
    app.all(`${folder.path}/:name`, (c, next) => {
      const atPath = routesByPath().get(c.req.path);
      return atPath ? dispatch(c, c.req.path, atPath) : next();
    });
  }
  const fixedFirst = routes.toSorted((a, b) => a.path.split("{").length - b.path.split("{").length);
  for (const [path, atPath] of byPath(fixedFirst)) {
    app.all(
      fillPath(path, (field) => `:${field}`),
      (c) => dispatch(c, path, atPath),
    );
  }
  app.notFound((c) => refuse(c, unknownPath));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    // Hono wraps whatever is thrown that is not an Error.
    return refuse(c, error.cause instanceof Problem ? error.cause : error);
  });
  return app;
}

const byPath = (routes: HttpRoute[]): Map<string, HttpRoute[]> =>
  Map.groupBy(routes, ({ path }) => path);

function dispatch(c: HttpContext, path: string, atPath: HttpRoute[]): Promise<Response> | Response {
  c.get("context").log.route = path;
  const asked = c.req.method === "HEAD" ? "GET" : c.req.method;
  const route = atPath.find(({ method }) => method === asked);
  if (route) return route.handle(c);
  const allowed = atPath.flatMap(({ method }) => (method === "GET" ? [method, "HEAD"] : method));
  return refuse(c, methodNotAllowed(allowed));
}
