// Every client is public, and none is stored. Its id is the URL of its metadata, or holds it.
import * as z from "zod";
import { cleanIdentifier } from "#core";
import { fromBase64Url, toBase64Url } from "../core/base64url.ts";
import type { RequestContext } from "../core/context.ts";
import { readJson } from "../transports/http/body.ts";
import type { HttpContext } from "../transports/http/context.ts";
import { fetchClientDocument } from "./client-document.ts";
import { OAuthError } from "./errors.ts";
import { isSafeRedirect } from "./redirect-uri.ts";

const REGISTERED = "client_";
/** The id travels in URLs. */
const MAX_ID_LENGTH = 2000;
const MAX_NAME_LENGTH = 60;

/** Anyone may choose any name, so it is cut to one short line with no hidden marks. */
const toLabel = (name: string): string =>
  [...cleanIdentifier(name.toWellFormed().replace(/[\s\p{Cc}]+/gu, " "))]
    .slice(0, MAX_NAME_LENGTH)
    .join("");

const Client = z.object({
  client_name: z
    .string()
    .nullish()
    .transform((name) => toLabel(name ?? "") || "Unnamed app"),
  redirect_uris: z.array(z.string()).min(1),
});
export type Client = z.output<typeof Client>;

/** RFC 7591. The id needs no signature, since whoever could forge one could as well register. */
export async function registerClient(c: HttpContext): Promise<Response> {
  const { data: client } = Client.safeParse(await readJson(c));
  if (!client) {
    throw new OAuthError(
      "invalid_client_metadata",
      "Send a JSON object with a list of 'redirect_uris', and any 'client_name' as text.",
    );
  }
  if (!client.redirect_uris.every(isSafeRedirect)) {
    throw new OAuthError(
      "invalid_redirect_uri",
      "Each must be https, http on loopback or an app's own scheme, with no user and no fragment.",
    );
  }
  const client_id = REGISTERED + toBase64Url(new TextEncoder().encode(JSON.stringify(client)));
  if (client_id.length > MAX_ID_LENGTH) {
    throw new OAuthError("invalid_client_metadata", "Send fewer or shorter 'redirect_uris'.");
  }
  // Whatever else the client asked for, these are what it gets.
  const granted = {
    token_endpoint_auth_method: "none",
    grant_types: ["authorization_code"],
    response_types: ["code"],
  };
  return c.json({ client_id, ...client, ...granted }, 201);
}

export async function findClient(id: string, context: RequestContext): Promise<Client> {
  if (id.length > MAX_ID_LENGTH) throw new OAuthError("invalid_client", "'client_id' is too long.");
  const metadata = URL.canParse(id) ? await fetchClientDocument(id, context) : await decode(id);
  const { data: client } = Client.safeParse(metadata);
  if (!client) throw new OAuthError("invalid_client", "'client_id' names no valid client.");
  return client;
}

const decode = (id: string): Promise<unknown> =>
  Promise.try(() =>
    JSON.parse(new TextDecoder().decode(fromBase64Url(id.slice(REGISTERED.length)))),
  ).catch(() => undefined);
