import { Buffer } from "node:buffer";
import { unescape as percentDecode } from "node:querystring";
import { Webhook } from "standardwebhooks";
import type { Event, WebhookFailure } from "./schemas.ts";

/** Posts one event, freshly signed. Returns why it was not delivered, if it was not. */
export async function postEvent(
  event: Event,
  { url, secret, timeoutMs }: { url: string; secret: string; timeoutMs: number },
): Promise<WebhookFailure | undefined> {
  const body = JSON.stringify(event);
  const now = new Date();
  const { target, authorization } = splitCredentials(url);
  const headers = {
    ...(authorization && { Authorization: authorization }),
    // Firewalls turn away a request that has none.
    "User-Agent": "edge-orders-webhook",
    "Content-Type": "application/json",
    "webhook-id": event.id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(event.id, now, body),
  };
  const failed = { event_id: event.id, at: now.toISOString() };
  // Not AbortSignal.timeout(): its timer would keep the object awake, and billed, to the end.
  const deadline = new AbortController();
  const { signal } = deadline;
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    // Following a redirect would hand customers' details to a host that nobody configured.
    const response = await fetch(target, {
      method: "POST",
      headers,
      body,
      signal,
      redirect: "manual",
    });
    await response.body?.cancel();
    const { ok, status } = response;
    return ok
      ? undefined
      : { ...failed, reason: status < 400 ? "redirect" : "error_status", status };
  } catch {
    return { ...failed, reason: signal.aborted ? "timeout" : "unreachable", status: null };
  } finally {
    clearTimeout(timer);
  }
}

/** fetch() would drop a URL's user:password@ in silence. */
function splitCredentials(url: string): { target: URL; authorization?: string } {
  const target = new URL(url);
  if (!target.username && !target.password) return { target };
  const credentials = Buffer.from(percentDecode(`${target.username}:${target.password}`));
  target.username = target.password = "";
  return { target, authorization: `Basic ${credentials.toString("base64")}` };
}
