import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { HttpEnv } from "#core";
import { methodNotAllowed } from "../core/problems/catalogue.ts";

/** An error as RFC 6749 has them. The description never quotes the caller. */
export class OAuthError extends HTTPException {
  readonly fields: { error: string; error_description: string };

  constructor(error: string, description: string) {
    super(400, { message: description });
    this.fields = { error, error_description: description };
  }

  override getResponse(): Response {
    return Response.json(this.fields, { status: this.status });
  }
}

/** The engine's own refusals, such as a rate limit, keep their status but take OAuth's form. */
export const errorsAsOAuth: MiddlewareHandler<HttpEnv> = async (c, next) => {
  await next();
  const { problem, log } = c.var.context;
  if (problem) {
    const { status, recovery } = problem.type;
    const lasting = status >= 500 ? "server_error" : "invalid_request";
    const error = recovery === "wait" ? "temporarily_unavailable" : lasting;
    c.res = Response.json({ error, error_description: problem.details.detail }, { status });
  }
  if (c.error instanceof OAuthError) log.error_code = c.error.fields.error;
  log.route = c.req.path;
  c.header("Cache-Control", "no-store");
};

export const onlyPost: MiddlewareHandler<HttpEnv> = (c, next) =>
  c.req.method === "POST" ? next() : Promise.reject(methodNotAllowed(["POST"]));
