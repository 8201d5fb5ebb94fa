import { accepts } from "hono/accepts";
import { etag, RETAINED_304_HEADERS } from "hono/etag";
import { sha256 } from "hono/utils/crypto";
import QuickLRU from "quick-lru";
import type { Api } from "../core/api.ts";
import { oncePer } from "../core/once.ts";
import type { Settings } from "../core/settings.ts";
import { policyOf } from "../pages/policy.ts";
import type { HttpRoute } from "../transports/http/server.ts";
import type { Site } from "./problems.ts";

/** A document that follows from the code alone, in one or more media types. */
export interface Page {
  path: string;
  /** The first is the default. */
  forms: Record<
    string,
    (site: Site, variant: string[]) => string | object | Promise<string | object>
  >;
  /** What the query chooses. It is part of the cache's key, so equal choices must come out equal. */
  variantOf?(query: URLSearchParams, api: Api): string[];
  headers?: Record<string, string>;
  /** What its HTML adds to the Content-Security-Policy. */
  allows?: string[];
}

export const htmlHeaders = (allows: string[] = []): Record<string, string> => ({
  "Content-Security-Policy": policyOf(...allows, "form-action 'none'"),
  "X-Content-Type-Options": "nosniff",
});

const notModified = etag({
  retainedHeaders: [...RETAINED_304_HEADERS, "Access-Control-Allow-Origin"],
});

/** Builds each page once for an origin, and serves it with no I/O. */
export function pageRoutes(pages: Page[], api: Api): HttpRoute[] {
  const builtFor = oncePer(
    (_: Settings) => new QuickLRU<string, { body: string; tag: string }>({ maxSize: 128 }),
  );

  return pages.map(({ path, forms, variantOf, headers, allows }) => ({
    method: "GET",
    path,
    async handle(c) {
      const { origin, env, settings } = c.get("context");
      const supports = Object.keys(forms);
      const type = accepts(c, { header: "Accept", supports, default: String(supports[0]) });

      const built = builtFor(settings);
      const variant = variantOf?.(new URL(c.req.url).searchParams, api) ?? [];
      const key = [origin, path, type, ...variant].join(" ");
      let page = built.get(key);
      if (!page) {
        const content = await forms[type]?.({ api, origin, env, settings }, variant);
        const body = typeof content === "string" ? content : JSON.stringify(content);
        // Hono's hash is the runtime's own. core/sha256.ts would take ten times as long on the spec.
        page = { body, tag: `"${await sha256(body)}"` };
        built.set(key, page);
      }

      const response = new Response(page.body, {
        headers: {
          "Content-Type": type.startsWith("text/") ? `${type}; charset=utf-8` : type,
          "Cache-Control": "public, max-age=300",
          ETag: page.tag,
          ...(supports.length > 1 && { Vary: "Accept" }),
          ...(type === "text/html" && htmlHeaders(allows)),
          ...headers,
        },
      });
      await notModified(c, async () => {
        c.res = response;
      });
      return c.res;
    },
  }));
}
