import type { Context, MiddlewareHandler } from "hono";
import { type Answer, failure } from "../../core/answer.ts";
import { type Api, newWorkContext, settingsProblem } from "../../core/api.ts";
import type { RequestContext } from "../../core/context.ts";
import { writeLog } from "../../core/log.ts";
import { safeText } from "../../core/problems/problem.ts";
import type { HttpEnv } from "../../core/resource.ts";
import { networkOf } from "./address.ts";

export type HttpContext = Context<HttpEnv>;

/** Gives every request its id, its settings and its one log line. */
export const withRequestContext =
  (api: Api): MiddlewareHandler<HttpEnv> =>
  async (c, next) => {
    const started = Date.now();
    const work = newWorkContext(api, c.env, c.executionCtx);
    const context: RequestContext = {
      ...work,
      origin: new URL(c.req.url).origin,
      authorization: c.req.header("Authorization"),
      address: networkOf(c.req.header("CF-Connecting-IP") ?? ""),
      declaredScopes: api.scopes,
      headers: { "X-Request-Id": work.requestId },
    };
    context.log.method = c.req.method;
    c.set("context", context);

    const problem = settingsProblem(api, c.env);
    if (problem) c.res = refuse(c, problem);
    else await next();

    for (const [name, value] of Object.entries(context.headers)) {
      // A problem's own header is the more exact.
      if (!c.res.headers.has(name)) c.res.headers.set(name, value);
    }
    writeLog({ ...context.log, status: c.res.status, duration_ms: Date.now() - started });
  };

export const respond = ({ body, status, headers }: Answer): Response =>
  new Response(body, { status, headers: { ...headers, "Cache-Control": "no-store" } });

/** Answers a request that reached no operation. */
export function refuse(c: HttpContext, thrown: unknown): Response {
  const target = { method: c.req.method, instance: safeText(c.req.path) };
  return respond(failure(thrown, c.get("context"), target));
}
