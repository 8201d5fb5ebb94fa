import type { Api } from "../core/api.ts";
import { pathOfOperation } from "./links.ts";
import { mustBeFound, type Page } from "./page.ts";

const views = () => import("./pages/reference.tsx");

const operationOf = ({ operations }: Api, id?: string) =>
  mustBeFound(operations.find((operation) => operation.id === id));

/** The list of all operations, and a page on which to read about and try each. */
export const docsPages: Page[] = [
  { path: "/docs", forms: { "text/html": async ({ api }) => (await views()).referencePage(api) } },
  {
    path: pathOfOperation({ id: "{id}" }),
    variantOf: (request, api) => [operationOf(api, request.param("id")).id],
    forms: {
      "text/html": async ({ api }, [id]) =>
        (await views()).operationPage(api, operationOf(api, id)),
    },
    // It holds an API key, so it runs only the site's own script, and talks to no other host.
    allows: ["script-src 'self'", "connect-src 'self'"],
  },
];
