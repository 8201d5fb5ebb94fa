import { tryDecodeURIComponent } from "hono/utils/url";
import { Webhook } from "standardwebhooks";
import { TaskError } from "#core";
import type { WebhookFailure } from "./schemas.ts";

export class DeliveryError extends TaskError {
  readonly failure: WebhookFailure;

  constructor(failure: WebhookFailure, retryAfterSeconds?: number) {
    super(`Not delivered: ${failure.status ?? failure.reason}`, { retryAfterSeconds });
    this.failure = failure;
  }
}

/** Posts one event, freshly signed, or throws why it was not delivered. */
export async function postEvent(
  event: { id: string },
  { url, secret, timeoutMs }: { url: string; secret: string; timeoutMs: number },
): Promise<void> {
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
  let response: Response;
  try {
    // Following a redirect would hand customers' details to a host that nobody configured.
    response = await fetch(target, {
      method: "POST",
      headers,
      body,
      signal,
      redirect: "manual",
    });
    await response.body?.cancel();
  } catch {
    const reason = signal.aborted ? "timeout" : "unreachable";
    throw new DeliveryError({ ...failed, reason, status: null });
  } finally {
    clearTimeout(timer);
  }

  const { ok, status } = response;
  if (ok) return;
  const reason = status < 400 ? "redirect" : "error_status";
  throw new DeliveryError(
    { ...failed, reason, status },
    secondsIn(response.headers.get("Retry-After")),
  );
}

/** Retry-After is a number of seconds, or a date. */
const secondsIn = (header: string | null): number =>
  /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - Date.now()) / 1000;

/** fetch() would drop a URL's user:password@ in silence. */
function splitCredentials(url: string): { target: URL; authorization?: string } {
  const target = new URL(url);
  if (!target.username && !target.password) return { target };
  const credentials = new TextEncoder().encode(
    tryDecodeURIComponent(`${target.username}:${target.password}`),
  );
  target.username = target.password = "";
  return { target, authorization: `Basic ${credentials.toBase64()}` };
}
