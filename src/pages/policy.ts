/** Every page's Content-Security-Policy: the site's own stylesheet, and what `allows` adds. */
export const policyOf = (...allows: string[]): string =>
  [
    "default-src 'none'",
    "style-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    ...allows,
  ].join("; ");
