import { countPublicCall } from "../core/access/authenticate.ts";
import { hashSecret } from "../core/access/secret.ts";
import type { HttpContext } from "../transports/http/context.ts";
import { redeemCode } from "./codes.ts";
import { OAuthError } from "./errors.ts";
import { mustBeOurResource, optional, readForm, required } from "./parameters.ts";
import { revokeChildKey } from "./revoke.ts";

/** A hosted assistant calls for all of its users from a few addresses. */
const CALLS = { name: "oauth", limit: 300, window_seconds: 60 };

export async function issueToken(c: HttpContext): Promise<Response> {
  const { context } = c.var;
  await countPublicCall(context, CALLS);
  const form = await readForm(c);
  if (required(form, "grant_type") !== "authorization_code") {
    throw new OAuthError("unsupported_grant_type", "'grant_type' must be 'authorization_code'.");
  }
  mustBeOurResource(form, context.origin);
  const redemption = {
    code: required(form, "code"),
    clientId: required(form, "client_id"),
    codeVerifier: required(form, "code_verifier"),
    redirectUri: optional(form, "redirect_uri"),
  };
  const { secret, scopes, expires_at } = await redeemCode(redemption, context);
  return c.json({
    access_token: secret,
    token_type: "Bearer",
    expires_in: Math.floor((Date.parse(expires_at) - Date.now()) / 1000),
    scope: scopes.join(" "),
  });
}

/** RFC 7009. The answer is the same whether or not there was such a token. */
export async function revokeToken(c: HttpContext): Promise<Response> {
  await countPublicCall(c.var.context, CALLS);
  const token = required(await readForm(c), "token");
  await revokeChildKey(c.var.context, { secretHash: hashSecret(token) });
  return c.json({});
}
