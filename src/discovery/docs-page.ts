import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { layout } from "./html.ts";
import type { Page } from "./page.ts";

// The spec has no example of an idempotency key, which clients would reuse. A person gets a fresh
// one for each write when the page loads.
const START = `
fetch("/openapi.json").then((response) => response.json()).then((spec) => {
  for (const { requestBody } of Object.values(spec.paths).flatMap(Object.values)) {
    const body = requestBody?.content["application/json"];
    if (!spec.components.schemas[body?.schema.$ref.split("/").pop()]?.properties.idempotency_key) continue;
    const idempotency_key = "docs-" + crypto.getRandomValues(new Uint32Array(3)).join("-");
    body.example = { ...body["x-example"], idempotency_key };
  }
  spec.info.description = "Press **Authorize** and paste an API key. Then open an operation and " +
    "press **Execute**. Agents start at [/llms.txt](/llms.txt).";
  SwaggerUIBundle({
    spec,
    dom_id: "#reference",
    validatorUrl: null,
    tryItOutEnabled: true,
    displayOperationId: true,
    deepLinking: true,
    defaultModelsExpandDepth: 0,
  });
});`;

// There is one server, and the same headers under every status would bury the examples.
const STYLE = `
.swagger-ui .schemes-server-container, .swagger-ui .headers-wrapper { display: none !important }
.swagger-ui .info { margin: 32px 0 0 }
.swagger-ui .scheme-container { padding: 0 0 16px; box-shadow: none }`;

// The page handles API keys, so the browser is told to load from, and send to, no other host.
const POLICY = [
  "default-src 'self'",
  `script-src 'self' 'sha256-${hash("sha256", START, "base64")}'`,
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "frame-ancestors 'none'",
].join("; ");

/** Swagger UI's two files are static assets, which scripts/copy-assets.js puts in place. */
export const docsPage: Page = {
  path: "/docs",
  headers: { "Content-Security-Policy": POLICY },
  forms: {
    "text/html": ({ api }) =>
      layout(
        api.title,
        `${api.title} reference`,
        html`<div id="reference"></div>
<script src="/assets/swagger-ui-bundle.js"></script>
<script>${raw(START)}</script>`,
        html`<link rel="stylesheet" href="/assets/swagger-ui.css"><style>${raw(STYLE)}</style>`,
      ),
  },
};
