import { success } from "../../core/answer.ts";
import type { Api } from "../../core/api.ts";
import { readText } from "./body.ts";
import { respond } from "./context.ts";
import type { HttpRoute } from "./server.ts";

/** Another service decides how much it sends. */
const MAX_HOOK_BYTES = 1024 * 1024;

export const hookRoutes = ({ resources }: Api): HttpRoute[] =>
  resources
    .flatMap(({ hooks = [] }) => hooks)
    .map(({ route, receive }) => ({
      method: "POST",
      path: route.slice("POST ".length),
      async handle(c) {
        const context = c.get("context");
        const body = await readText(c, MAX_HOOK_BYTES);
        await receive({ body, headers: c.req.raw.headers }, context);
        return respond(success({ data: '{"received":true}' }, context));
      },
    }));
