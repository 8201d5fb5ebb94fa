import type { Context, MiddlewareHandler } from "hono";
import type { Credentials } from "../../core/access/admit.ts";
import { type Answer, failure } from "../../core/answer.ts";
import type { RequestContext } from "../../core/context.ts";
import type { Env } from "../../core/env.ts";
import { newId } from "../../core/ids.ts";
import { writeLog } from "../../core/log.ts";
import { safeText } from "../../core/problems/problem.ts";
import { loadSettings } from "../../core/settings.ts";
import { networkOf } from "./address.ts";

export interface HttpEnv {
  Bindings: Env;
  Variables: { context: RequestContext };
}
export type HttpContext = Context<HttpEnv>;

/** Gives every request its id, its settings and its one log line. */
export const withRequestContext: MiddlewareHandler<HttpEnv> = async (c, next) => {
  const started = Date.now();
  const requestId = newId("req");
  const { settings, problem } = loadSettings(c.env);
  const context: RequestContext = {
    env: c.env,
    settings,
    requestId,
    origin: new URL(c.req.url).origin,
    waitUntil: (work) => c.executionCtx.waitUntil(work),
    headers: { "X-Request-Id": requestId },
    log: { request_id: requestId, method: c.req.method },
    outcome: "not_applied",
  };
  c.set("context", context);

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
  const subject = { method: c.req.method, instance: safeText(c.req.path) };
  return respond(failure(thrown, c.get("context"), subject));
}

export const credentialsOf = (c: HttpContext): Credentials => ({
  authorization: c.req.header("Authorization"),
  address: networkOf(c.req.header("CF-Connecting-IP") ?? ""),
});
