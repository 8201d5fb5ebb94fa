import type { Api } from "../core/api.ts";
import { pathOfOperation } from "./links.ts";
import type { Page } from "./page.ts";

const views = () => import("./pages/reference.tsx");

export const referencePage: Page = {
  path: "/docs",
  forms: { "text/html": async ({ api }) => (await views()).referencePage(api) },
};

/** For each operation, a page on which to read about it and try it. */
export const operationPages = (api: Api): Page[] =>
  api.operations.map((operation) => ({
    path: pathOfOperation(operation),
    forms: { "text/html": async () => (await views()).operationPage(api, operation) },
    // It holds an API key, so it runs only the site's own script, and talks to no other host.
    allows: ["script-src 'self'", "connect-src 'self'"],
  }));
