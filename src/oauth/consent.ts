// /oauth/authorize. The form posts back to the same URL, so nothing is stored until "Allow".
import { type Api, holdsScope } from "#core";
import { countPublicCall } from "../core/access/authenticate.ts";
import { isLoopback } from "../core/urls.ts";
import type { PageContext } from "../pages/context.ts";
import { allowFormTargets } from "../pages/middleware.ts";
import { OWNER_SCOPE } from "../resources/accounts/owner.ts";
import { findSession, redirectToSignIn } from "../sign-in/session.ts";
import {
  type AuthorizationRequest,
  type Requester,
  readRequest,
  readRequester,
} from "./authorization-request.ts";
import { issueCode } from "./codes.ts";
import { offerFor, postedChoices, suggestedChoices, termsOf } from "./consent-form.ts";
import { badRequestPage, cannotConsentPage, consentPage } from "./consent-pages.tsx";
import { OAuthError } from "./errors.ts";
import { readForm } from "./parameters.ts";

/** Each one stores a code. */
const CONSENTS = { name: "consents", limit: 20, window_seconds: 60 };

const DENIED = new OAuthError("access_denied", "The person did not allow it.");

export async function authorize(c: PageContext, api: Api): Promise<Response> {
  const { context } = c.var;
  const query = new URL(c.req.url).searchParams;
  let requester: Requester | undefined;
  try {
    requester = await readRequester(query, context);
    return await askPerson(c, api, readRequest(query, requester, { api, origin: context.origin }));
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    if (!requester) return badRequestPage(c, api, error);
    // Anyone can register, so to send a stranger on at once would make this an open redirector
    // (RFC 9700, 4.11.2). They get a link instead.
    const isSafe = isLoopback(new URL(requester.redirectUri)) || (await findSession(c));
    if (!isSafe) return badRequestPage(c, api, error, requester);
    return c.redirect(requester.answerUrl(error.fields), 303);
  }
}

async function askPerson(
  c: PageContext,
  api: Api,
  request: AuthorizationRequest,
): Promise<Response> {
  const session = await findSession(c);
  if (!session) return redirectToSignIn(c);
  // A callback may redirect again, to any site.
  allowFormTargets(c, ...new Set(["https:", new URL(request.redirectUri).protocol]));

  const form = c.req.method === "POST" ? await readForm(c) : undefined;
  if (form && form.get("decision") !== "allow") throw DENIED;

  const offer = await offerFor(c, request, session.grant);
  const view = { api, offer, keyName: session.keyName };
  if (!holdsScope(session.grant, [OWNER_SCOPE])) return cannotConsentPage(c, view, "agent");
  if (offer.scopes.length === 0) return cannotConsentPage(c, view, "scopes");
  if (!form) return consentPage(c, view, suggestedChoices(offer, api));

  const choices = postedChoices(form);
  const { terms, errors } = termsOf(choices, offer);
  if (!terms) return consentPage(c, view, choices, errors);
  await countPublicCall(c.var.context, CONSENTS);
  const code = await issueCode(request, { parent: session.grant, terms }, c.var.context);
  return c.redirect(request.answerUrl({ code }), 303);
}
