// How a client finds its way from a 401 to the authorization endpoint.
import type { MiddlewareHandler } from "hono";
import type { Api, HttpEnv } from "#core";
import { isForAgents } from "../resources/accounts/issue-key.ts";

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

/** The scopes that a client may ask for. */
export const scopesOnOffer = (api: Api): string[] => Object.keys(api.scopes).filter(isForAgents);

export const pointToMetadata: MiddlewareHandler<HttpEnv> = async (c, next) => {
  await next();
  if (c.res.status !== 401) return;
  const challenge = c.res.headers.get("WWW-Authenticate") ?? "Bearer";
  const pointer = `resource_metadata="${c.var.context.origin}${RESOURCE_METADATA}/mcp"`;
  c.header("WWW-Authenticate", `${challenge}${challenge === "Bearer" ? "" : ","} ${pointer}`);
};

/** RFC 9728. */
export const resourceMetadata =
  (path: string) =>
  (api: Api, origin: string): object => ({
    resource: origin + path,
    resource_name: api.title,
    authorization_servers: [origin],
    scopes_supported: scopesOnOffer(api),
    bearer_methods_supported: ["header"],
  });

/** RFC 8414. */
export const serverMetadata = (api: Api, origin: string): object => ({
  issuer: origin,
  authorization_endpoint: `${origin}/oauth/authorize`,
  token_endpoint: `${origin}/oauth/token`,
  registration_endpoint: `${origin}/oauth/register`,
  revocation_endpoint: `${origin}/oauth/revoke`,
  scopes_supported: scopesOnOffer(api),
  response_types_supported: ["code"],
  response_modes_supported: ["query"],
  grant_types_supported: ["authorization_code"],
  code_challenge_methods_supported: ["S256"],
  token_endpoint_auth_methods_supported: ["none"],
  revocation_endpoint_auth_methods_supported: ["none"],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: true,
});
