// What a client asks for at /oauth/authorize.
import type { Api } from "#core";
import type { RequestContext } from "../core/context.ts";
import { findClient } from "./clients.ts";
import { OAuthError } from "./errors.ts";
import { scopesOnOffer } from "./metadata.ts";
import { mustBeOurResource, optional, required } from "./parameters.ts";
import { isSafeRedirect, isSameRedirect } from "./redirect-uri.ts";

/** Who asks, and where the answer goes. Until this is known, no answer may go anywhere. */
export interface Requester {
  clientId: string;
  clientName: string;
  redirectUri: string;
  /** The redirect URI with an answer in it. */
  answerUrl(fields: Record<string, string>): string;
}

export interface AuthorizationRequest extends Requester {
  codeChallenge: string;
  scopes: string[];
}

export async function readRequester(
  query: URLSearchParams,
  context: RequestContext,
): Promise<Requester> {
  const clientId = required(query, "client_id");
  const { client_name, redirect_uris } = await findClient(clientId, context);
  const [onlyOne] = redirect_uris.length === 1 ? redirect_uris : [];
  const redirectUri = optional(query, "redirect_uri") ?? onlyOne ?? required(query, "redirect_uri");
  const isRegistered = redirect_uris.some((uri) => isSameRedirect(uri, redirectUri));
  if (!isRegistered || !isSafeRedirect(redirectUri)) {
    throw new OAuthError("invalid_request", "'redirect_uri' is not one that the client may use.");
  }
  const state = optional(query, "state");
  return {
    clientId,
    clientName: client_name,
    redirectUri,
    answerUrl(fields) {
      const url = new URL(redirectUri);
      const answer = { ...fields, ...(state && { state }), iss: context.origin };
      for (const [name, value] of Object.entries(answer)) url.searchParams.set(name, value);
      return url.href;
    },
  };
}

export function readRequest(
  query: URLSearchParams,
  requester: Requester,
  { api, origin }: { api: Api; origin: string },
): AuthorizationRequest {
  if (required(query, "response_type") !== "code") {
    throw new OAuthError("unsupported_response_type", "'response_type' must be 'code'.");
  }
  const codeChallenge = required(query, "code_challenge");
  if (optional(query, "code_challenge_method") !== "S256" || !/^[\w-]{43}$/.test(codeChallenge)) {
    throw new OAuthError(
      "invalid_request",
      "'code_challenge_method' must be 'S256', and 'code_challenge' 43 characters of base64url.",
    );
  }
  mustBeOurResource(query, origin);

  // Clients add scopes of their own accord, such as offline_access. Those mean nothing here.
  const words = optional(query, "scope")?.split(/[\s,]+/) ?? [];
  const named = words.filter((word) => Object.hasOwn(api.scopes, word));
  const scopes = scopesOnOffer(api).filter((scope) => named.length === 0 || named.includes(scope));
  if (scopes.length === 0) {
    throw new OAuthError("invalid_scope", "Take 'scope' from the metadata's 'scopes_supported'.");
  }
  return { ...requester, codeChallenge, scopes };
}
