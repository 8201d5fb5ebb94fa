// A client ID metadata document. A stranger chooses its URL, so the fetch is bounded in every way.
import { concatBytes } from "@noble/hashes/utils.js";
import { distinctRemoteAddr } from "hono/utils/ipaddr";
import { isRecord } from "#core";
import { countPublicCall } from "../core/access/authenticate.ts";
import type { RequestContext } from "../core/context.ts";
import { isLoopback } from "../core/urls.ts";
import { OAuthError } from "./errors.ts";

const MAX_BYTES = 16 * 1024;
const TIMEOUT_MS = 3000;
const FETCHES = { name: "client documents", limit: 30, window_seconds: 60 };

const unusable = (why: string): OAuthError =>
  new OAuthError("invalid_client", `The client's metadata document ${why}.`);

export async function fetchClientDocument(id: string, context: RequestContext): Promise<unknown> {
  if (!isDocumentUrl(id, new URL(context.origin))) {
    throw unusable("must be at a plain https URL, with a public host name and a path");
  }
  await countPublicCall(context, FETCHES);

  const document = await download(id).catch((thrown: unknown) => {
    throw thrown instanceof OAuthError ? thrown : unusable("could not be fetched as JSON in time");
  });
  if (!isRecord(document) || document.client_id !== id) {
    throw unusable("must have its own URL as 'client_id'");
  }
  // A client that prefers another method lists in the plural member all that it can use.
  const methods = [
    document.token_endpoint_auth_method ?? "none",
    document.token_endpoint_auth_methods_supported,
  ];
  if (!methods.flat().includes("none")) throw unusable("must allow the auth method 'none'");
  return document;
}

function isDocumentUrl(id: string, ours: URL): boolean {
  const url = new URL(id);
  // This leaves out a user, a fragment and dot segments.
  const isPlain = id === `https://${url.host}${url.pathname}${url.search}` && url.pathname !== "/";
  // Only a server that itself runs on a developer's machine may fetch from it.
  if (isLoopback(url)) return isPlain && isLoopback(ours);
  const isAddress = distinctRemoteAddr(url.hostname) !== undefined;
  const isPublicName = !isAddress && /\.(?!(localhost|local|internal)$)[^.]+$/.test(url.hostname);
  return isPlain && isPublicName;
}

async function download(url: string): Promise<unknown> {
  const { status, body } = await fetch(url, {
    headers: { Accept: "application/json" },
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (status !== 200) {
    await body?.cancel();
    throw unusable(`was answered with status ${status}, not 200`);
  }
  let bytes = new Uint8Array();
  for await (const chunk of body ?? []) {
    bytes = concatBytes(bytes, chunk);
    if (bytes.length > MAX_BYTES) throw unusable(`is over ${MAX_BYTES} bytes`);
  }
  return JSON.parse(new TextDecoder().decode(bytes));
}
