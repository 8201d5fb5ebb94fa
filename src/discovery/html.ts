import { html, raw } from "hono/html";

type Html = ReturnType<typeof html>;

const STYLE = `
body { margin: 0; font: 16px/1.55 system-ui, sans-serif; color: #1c2430; background: #fff }
.bar { display: flex; flex-wrap: wrap; gap: 8px 24px; padding: 14px 24px; background: #16202e }
.bar a { color: #c9d4e3; text-decoration: none }
.bar a:first-child { margin-right: auto; color: #fff; font-weight: 600 }
.prose { max-width: 860px; margin: 0 auto; padding: 24px 24px 64px }
.prose h1 { margin: 16px 0 8px; line-height: 1.2 }
.prose h2 { margin: 32px 0 8px; font-size: 18px }
.prose a { color: #0b5cad }
.prose code, .prose pre { font: 13.5px/1.5 ui-monospace, monospace; background: #f1f4f8; border-radius: 4px }
.prose code { padding: 2px 5px }
.prose pre { padding: 16px; white-space: pre-wrap; overflow-wrap: anywhere }
.prose table { display: block; overflow-x: auto; border-collapse: collapse }
.prose td, .prose th { padding: 9px 16px 9px 0; border-bottom: 1px solid #e1e6ed; text-align: left; vertical-align: top }
`;

export function layout(siteTitle: string, title: string, body: Html, head?: Html): string {
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
${head}
<style>${raw(STYLE)}</style>
</head>
<body>
<nav class="bar">
<a href="/">${siteTitle}</a> <a href="/docs">Reference</a> <a href="/errors">Errors</a>
<a href="/openapi.json">OpenAPI</a> <a href="/llms.txt">llms.txt</a>
</nav>
${body}
</body>
</html>`);
}

/** Shows the `code` spans of a sentence that was written for the spec. */
export const withCode = (markdown: string): Html =>
  html`${markdown.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`;
