const header = (description: string, type: "string" | "integer" = "string") =>
  ({ description, schema: { type } }) as const;

const HEADERS = {
  "X-Request-Id": header("This request's id, which finds its log line."),
  "RateLimit-Policy": header('The key\'s limit: "key";q=60;w=60 is 60 requests in 60 s.'),
  RateLimit: header('What is left: "key";a=12;w=30 is 12 requests for the next 30 s.'),
  "Retry-After": header("If retryable: the seconds to wait, as in retry_after_seconds.", "integer"),
  "WWW-Authenticate": header("The Bearer challenge of RFC 6750."),
  "Idempotency-Replayed": header("true if this is the stored answer to an earlier request."),
  Location: header("The path at which the new record can be read."),
  Deprecation: header("When the operation was deprecated, as @ and Unix seconds."),
  Sunset: header("When the operation stops working, as an HTTP date."),
  Link: header('What replaces the operation, with rel="successor-version".'),
};

export type HeaderName = keyof typeof HEADERS;

export function headerRefs(
  ...names: (HeaderName | false | undefined)[]
): Record<string, { $ref: string }> {
  const refs = names.flatMap((name) =>
    name ? [[name, { $ref: `#/components/headers/${name}` }]] : [],
  );
  return Object.fromEntries(refs);
}

/** Only those that the document refers to, since linters object to the rest. */
export function headersUsedIn(document: object): Partial<typeof HEADERS> {
  const text = JSON.stringify(document);
  return Object.fromEntries(
    Object.entries(HEADERS).filter(([name]) => text.includes(`/headers/${name}"`)),
  );
}
