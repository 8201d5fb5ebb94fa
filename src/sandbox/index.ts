import type { MiddlewareHandler } from "hono";
import type { Api } from "../core/api.ts";
import type { HttpEnv } from "../core/resource.ts";
import { armFault } from "./arm-fault.ts";
import { garbled, meetArmedFault } from "./faults.ts";

export const withSandbox = (api: Api): Api => ({
  ...api,
  operations: [...api.operations, armFault(api.operations)],
  intercept: meetArmedFault,
});

/** Plays the proxy in front of the Worker, for `malformed_response`. */
export const failingProxy: MiddlewareHandler<HttpEnv> = async (c, next) => {
  await next();
  const context = c.get("context");
  if (!garbled.has(context)) return;
  context.headers = { "X-Request-Id": context.requestId };
  // Hono would otherwise carry the replaced answer's headers over.
  c.res = undefined;
  c.res = new Response("<html><body><h1>502 Bad Gateway</h1></body></html>", {
    status: 502,
    headers: { "Content-Type": "text/html" },
  });
};
