// Everything that can be read without an API key.
import type { Api } from "../core/api.ts";
import { instructionsOf } from "../core/instructions.ts";
import type { HttpFolder, HttpRoute } from "../transports/http/server.ts";
import { operationPages, referencePage } from "./docs-pages.ts";
import { errorsPage, problemPages } from "./error-pages.ts";
import { healthRoute } from "./health.ts";
import { LINKS } from "./links.ts";
import { openApiPage } from "./openapi/page.ts";
import { type Page, pageRoutes } from "./page.ts";
import type { Site } from "./problems.ts";

const home: Page = {
  path: "/",
  forms: {
    "application/json": ({ api, origin }) => ({
      data: {
        name: api.title,
        description: api.summary,
        links: Object.fromEntries(LINKS.map(({ name, path }) => [name, origin + path])),
      },
    }),
    "text/html": async ({ api }) => (await import("./pages/home.tsx")).homePage(api),
  },
};

function llmsText({ api, origin, env }: Site): string {
  const operations = api.operations.map(
    ({ id, route, summary, isPublic, scopes, kind, example, deprecated }) => {
      const needs = [
        isPublic ? "no API key" : scopes.join(" or ") || "any key",
        kind === "write" && "idempotency key",
        deprecated && "deprecated",
      ];
      const body = example ? ` Body such as \`${JSON.stringify(example)}\`` : "";
      return `- ${id}: \`${route}\` (${needs.filter(Boolean).join(", ")}). ${summary}.${body}`;
    },
  );
  return `# ${api.title}

> ${instructionsOf(api, env)}

## Calling it

Send JSON to ${origin} with \`Authorization: Bearer <API key>\`, and on a write \`Idempotency-Key: <UUID>\`. A success has \`data\` and \`meta\`. A list takes \`limit\` and \`cursor\`, and gives \`meta.next_cursor\`.

${operations.join("\n")}

## Reference

${LINKS.slice(1)
  .map(({ path, about }) => `- [${path}](${origin}${path}): ${about}`)
  .join("\n")}
`;
}

const apiCatalog: Page = {
  path: "/.well-known/api-catalog",
  headers: { Link: '</.well-known/api-catalog>; rel="api-catalog"' },
  forms: {
    'application/linkset+json; profile="https://www.rfc-editor.org/info/rfc9727"': ({
      origin,
    }) => ({
      linkset: [
        {
          anchor: `${origin}/`,
          "service-desc": [{ href: `${origin}/openapi.json`, type: "application/json" }],
          "service-doc": [
            { href: `${origin}/docs`, type: "text/html" },
            { href: `${origin}/llms.txt`, type: "text/plain" },
          ],
          status: [{ href: `${origin}/health`, type: "application/json" }],
        },
      ],
    }),
  },
};

export function discoveryRoutes(api: Api): HttpRoute[] {
  const pages: Page[] = [
    home,
    openApiPage,
    { path: "/llms.txt", forms: { "text/plain": llmsText } },
    apiCatalog,
    referencePage,
    errorsPage,
  ];
  return [healthRoute, ...pageRoutes(pages, api)];
}

export const discoveryFolders = (api: Api): HttpFolder[] => [
  { path: "/docs", routes: () => pageRoutes(operationPages(api), api) },
  { path: "/errors", routes: () => pageRoutes(problemPages(api), api) },
];
