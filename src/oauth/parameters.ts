import { MAX_BODY_BYTES } from "../core/problems/catalogue.ts";
import { readText } from "../transports/http/body.ts";
import type { HttpContext } from "../transports/http/context.ts";
import { OAuthError } from "./errors.ts";

export async function readForm(c: HttpContext): Promise<URLSearchParams> {
  if (!/^application\/x-www-form-urlencoded\b/i.test(c.req.header("Content-Type") ?? "")) {
    throw new OAuthError("invalid_request", "Send application/x-www-form-urlencoded.");
  }
  return new URLSearchParams(await readText(c, MAX_BODY_BYTES));
}

/** RFC 6749 counts an empty parameter as left out, and allows none twice. */
export function optional(parameters: URLSearchParams, name: string): string | undefined {
  const [value, ...more] = parameters.getAll(name).filter(Boolean);
  if (more.length > 0) throw new OAuthError("invalid_request", `'${name}' is sent twice.`);
  return value;
}

export function required(parameters: URLSearchParams, name: string): string {
  const value = optional(parameters, name);
  if (!value) throw new OAuthError("invalid_request", `'${name}' is missing.`);
  return value;
}

/** RFC 8707. A client that wants a token for another server must not be handed one of ours. */
export function mustBeOurResource(parameters: URLSearchParams, origin: string): void {
  const isOurs = (resource: string): boolean =>
    [origin, `${origin}/mcp`].includes(URL.parse(resource)?.href.replace(/\/$/, "") ?? "");
  if (!parameters.getAll("resource").filter(Boolean).every(isOurs)) {
    throw new OAuthError("invalid_target", `'resource' must be ${origin}/mcp.`);
  }
}
