import { html } from "hono/html";
import type { Api } from "../core/api.ts";
import type { Problem, ProblemType } from "../core/problems/problem.ts";
import { isRetryable, slugOf } from "../core/problems/render.ts";
import { layout, withCode } from "./html.ts";
import type { Page } from "./page.ts";
import { catalogueOf, RETRY_ADVICE, type Site, usageOf } from "./problems.ts";

const pathOf = (type: ProblemType): string => `/errors/${slugOf(type)}`;

const summaryOf = (type: ProblemType, origin: string): object => ({
  type: origin + pathOf(type),
  error_code: type.code,
  title: type.title,
  status: type.status,
  meaning: type.meaning,
  retryable: isRetryable(type),
  requires_human: type.recovery === "human",
  what_to_do: RETRY_ADVICE[type.recovery],
});

/** The list of all errors, and the page that each problem's `type` points to. */
export function errorPages(api: Api): Page[] {
  const problems = catalogueOf(api);
  return [indexPage(problems.map(({ type }) => type)), ...problems.map(problemPage)];
}

function indexPage(types: ProblemType[]): Page {
  const row = (type: ProblemType) => html`<tr>
<td>${type.status}</td>
<td><a href="${pathOf(type)}"><code>${type.code}</code></a></td>
<td>${isRetryable(type) ? "retry" : type.recovery === "human" ? "stop" : "change"}</td>
<td>${withCode(type.meaning)}</td>
</tr>`;
  const body = () => html`<main class="prose">
<h1>Errors</h1>
<p>Every failure says whether to retry it, to change the request, or to stop and ask a person.</p>
<table><tr><th>Status</th><th>Code</th><th>Do</th><th>When</th></tr>${types.map(row)}</table>
</main>`;
  return {
    path: "/errors",
    forms: {
      "application/json": ({ origin }) => ({ data: types.map((type) => summaryOf(type, origin)) }),
      "text/html": ({ api }) => layout(api.title, "Errors", body()),
    },
  };
}

function problemPage(problem: Problem): Page {
  const { type } = problem;

  function asHtml(site: Site): string {
    const { operations, example } = usageOf(problem, site);
    const body = html`<main class="prose">
<h1>${type.title}</h1>
<p><code>${type.status}</code> <code>${type.code}</code></p>
<p>${withCode(type.meaning)}</p>
<h2>What to do</h2>
<p>${withCode(RETRY_ADVICE[type.recovery])}</p>
<h2>Example</h2>
<pre>${JSON.stringify(example, null, 2)}</pre>
${operations.length > 0 && html`<h2>Operations</h2><p>${operations.map((id) => html`<code>${id}</code> `)}</p>`}
</main>`;
    return layout(site.api.title, type.title, body);
  }

  return {
    path: pathOf(type),
    forms: {
      "application/json": (site) => ({
        data: { ...summaryOf(type, site.origin), ...usageOf(problem, site) },
      }),
      "text/html": asHtml,
    },
  };
}
