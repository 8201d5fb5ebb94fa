// The steps of a connection, each of which a test may bend. Call `useTickets` first.
import { hash } from "node:crypto";
import { newBrowser, signedIn } from "../support/browser.ts";
import { ORIGIN } from "../support/http.ts";
import { newOwner } from "../support/keys.ts";
import { ticketsApi as api } from "../support/tickets.ts";

export const CALLBACK = "https://app.test/callback";
const VERIFIER = "v".repeat(43);

export const ALLOW = {
  decision: "allow",
  scopes: Object.keys(api.scopes),
  budget: "25",
  period: "day",
  days: "7",
};

const withBody = (answer) => ({ ...answer, body: JSON.parse(answer.text) });
const given = (fields) => Object.entries(fields).filter(([, value]) => value !== undefined);

export async function register(metadata) {
  const body = JSON.stringify({ client_name: "Helper", redirect_uris: [CALLBACK], ...metadata });
  const init = { method: "POST", body, headers: { "Content-Type": "application/json" } };
  return withBody(await newBrowser().get("/oauth/register", init));
}

export const newClientId = async (metadata) => (await register(metadata)).body.client_id;

export function authorizePath(client_id, changes) {
  const query = {
    response_type: "code",
    client_id,
    redirect_uri: CALLBACK,
    state: "a b&c",
    code_challenge: hash("sha256", VERIFIER, "base64url"),
    code_challenge_method: "S256",
    resource: `${ORIGIN}/mcp`,
    ...changes,
  };
  return `/oauth/authorize?${new URLSearchParams(given(query))}`;
}

/** What a redirect tells the client. */
export const answerOf = ({ location }) => Object.fromEntries(new URL(location).searchParams);

export const postForm = async (path, form, via) =>
  withBody(await newBrowser(via).post(path, Object.fromEntries(given(form))));

/** Goes as far as the code. `redeem` takes the last step. */
export async function consent({ owner, clientId, query, choices } = {}) {
  owner ??= await newOwner();
  clientId ??= await newClientId();
  const browser = await signedIn(owner);
  const allowed = await browser.post(authorizePath(clientId, query), { ...ALLOW, ...choices });
  const form = {
    grant_type: "authorization_code",
    code: answerOf(allowed).code,
    client_id: clientId,
    code_verifier: VERIFIER,
    redirect_uri: query?.redirect_uri ?? CALLBACK,
    resource: `${ORIGIN}/mcp`,
  };
  const redeem = (changes, via) => postForm("/oauth/token", { ...form, ...changes }, via);
  return { owner, allowed, redeem };
}
