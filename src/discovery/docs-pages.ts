import type { Api } from "../core/api.ts";
import { pathOfOperation } from "./links.ts";
import type { Page } from "./page.ts";

const views = () => import("./pages/reference.tsx");

/** The list of all operations, and a page on which to read about and try each. */
export const docsPages = (api: Api): Page[] => [
  { path: "/docs", forms: { "text/html": async () => (await views()).referencePage(api) } },
  ...api.operations.map((operation) => ({
    path: pathOfOperation(operation),
    forms: { "text/html": async () => (await views()).operationPage(api, operation) },
    // It holds an API key, so it runs only the site's own script, and talks to no other host.
    allows: ["script-src 'self'", "connect-src 'self'"],
  })),
];
