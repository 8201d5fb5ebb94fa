// Node loads src/app.ts too, and cannot read JSX. So a route reaches its .tsx file with import(),
// which also keeps pages off the path of an API call.
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import type { Api } from "../core/api.ts";
import { MAX_BODY_BYTES } from "../core/problems/catalogue.ts";
import type { HttpEnv } from "../core/resource.ts";
import type { PageContext } from "./context.ts";
import { policyOf } from "./policy.ts";

const formTargets = new WeakMap<Context, string[]>();

/**
 * Lets this page's forms lead to other sites. Chrome holds every redirect after a post to the
 * policy of the page that has the form.
 * @example allowFormTargets(c, "https://checkout.example")
 */
export function allowFormTargets(c: PageContext, ...sources: string[]): void {
  formTargets.set(c, sources);
}

const fixedHeaders = (referrerPolicy: string): MiddlewareHandler =>
  secureHeaders({
    xFrameOptions: "DENY",
    referrerPolicy,
    // It would cut a pop-up off from the app that opened it and waits for its answer.
    crossOriginOpenerPolicy: false,
    // Hono's default would bind every subdomain too.
    strictTransportSecurity: "max-age=15552000",
  });

const pageHeaders: MiddlewareHandler<HttpEnv> = async (c, next) => {
  await next();
  const formAction = ["form-action 'self'", ...(formTargets.get(c) ?? [])].join(" ");
  c.header("Content-Security-Policy", policyOf(formAction));
  c.header("Cache-Control", "no-store");
};

/** Whatever a route throws has been answered for a program by now. A person gets it as a page. */
const errorsAsPages =
  (api: Api): MiddlewareHandler<HttpEnv> =>
  async (c, next) => {
    await next();
    const isPage = c.res.headers.get("Content-Type")?.startsWith("text/html");
    if (c.res.status < 400 || isPage) return;
    const { errorPage } = await import("./error-page.tsx");
    c.header("Content-Type", undefined);
    c.res = await errorPage(c, api);
  };

/**
 * Goes before every HTML route: no script, no framing, no caching, and no post from another site.
 * @example app.use("/receipts/*", ...pageMiddleware(api))
 */
export const pageMiddleware = (api: Api): MiddlewareHandler<HttpEnv>[] => [
  // With no-referrer, a browser would post our own forms with "Origin: null".
  fixedHeaders("same-origin"),
  pageHeaders,
  errorsAsPages(api),
  csrf(),
  bodyLimit({ maxSize: MAX_BODY_BYTES }),
];

/**
 * In its place, for a page that anyone with its unguessable link may use. The link stays out of
 * referrers and search engines. A post may come from anywhere, so the page must read no cookie.
 */
export const secretLinkMiddleware = (api: Api): MiddlewareHandler<HttpEnv>[] => [
  fixedHeaders("no-referrer"),
  (c, next) => {
    c.var.context.headers["X-Robots-Tag"] = "noindex";
    return next();
  },
  pageHeaders,
  errorsAsPages(api),
  bodyLimit({ maxSize: MAX_BODY_BYTES }),
];
