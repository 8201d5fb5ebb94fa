import type { Components, Reference } from "./components.ts";

const header = (description: string, type: "string" | "integer" = "string") =>
  ({ description, schema: { type } }) as const;

const HEADERS = {
  "RateLimit-Policy": header('The key\'s limit: "key";q=60;w=60 is 60 requests in 60 s.'),
  RateLimit: header('What is left: "key";a=12;w=30 is 12 requests for the next 30 s.'),
  "Retry-After": header("If retryable: the seconds to wait, as in retry_after_seconds.", "integer"),
  "WWW-Authenticate": header("The Bearer challenge of RFC 6750."),
  Location: header("The path at which the new record can be read."),
  Deprecation: header("When the operation was deprecated, as @ and Unix seconds."),
  Sunset: header("When the operation stops working, as an HTTP date."),
  Link: header('What replaces the operation, with rel="successor-version".'),
};

export type HeaderName = keyof typeof HEADERS;

/** Said once, and not under every status of every operation. */
export const STANDING_HEADERS =
  "Every answer has the header `X-Request-Id`. Once a request is counted, its answer also has " +
  "`RateLimit-Policy` and `RateLimit`. A replay has `Idempotency-Replayed: true`.";

export function headerRefs(
  names: HeaderName[],
  components: Components,
): Record<string, Reference> | undefined {
  const entries = names.map((name) => [name, components.add("headers", name, HEADERS[name])]);
  return names.length > 0 ? Object.fromEntries(entries) : undefined;
}
