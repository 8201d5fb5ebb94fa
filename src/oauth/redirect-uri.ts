import { isLoopback, isSecureUrl } from "../core/urls.ts";

/** A browser handles these itself. Any other scheme is taken to be an installed app's. */
const BROWSER_SCHEMES =
  /^(about|blob|data|file|filesystem|ftp|https?|javascript|vbscript|view-source|wss?):$/;

const isAppUrl = (url: URL): boolean => !BROWSER_SCHEMES.test(url.protocol);

export function isSafeRedirect(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || uri.includes("#")) return false;
  return isSecureUrl(url) || isAppUrl(url);
}

/** The match is exact, but for the port on loopback, which differs from run to run (RFC 8252). */
export const isSameRedirect = (registered: string, requested: string): boolean =>
  withoutLoopbackPort(registered) === withoutLoopbackPort(requested);

function withoutLoopbackPort(uri: string): string {
  const url = URL.parse(uri);
  if (url?.protocol !== "http:" || !isLoopback(url)) return uri;
  url.port = "";
  return url.href;
}

/** Where an answer goes, for a person. Unlike a client's name, it cannot be made up. */
export function destinationOf(uri: string): string {
  const url = new URL(uri);
  if (isAppUrl(url)) return `the app that opens ${url.protocol} links`;
  return isLoopback(url) ? `a program on this device (${url.host})` : url.host;
}
