import type { Api } from "../core/api.ts";
import type { Problem, ProblemType } from "../core/problems/problem.ts";
import { isRetryable, slugOf } from "../core/problems/render.ts";
import { mustBeFound, type Page } from "./page.ts";
import { casesOf, catalogueOf, pathOfError, RETRY_ADVICE, type Site, usageOf } from "./problems.ts";

const views = () => import("./pages/errors.tsx");

function summaryOf(type: ProblemType, { api, origin }: Site): object {
  const advice = casesOf(type, api)
    .map((each) => each.advice)
    .join(" Or: ");
  return {
    type: origin + pathOfError(type),
    error_code: type.code,
    title: type.title,
    status: type.status,
    meaning: type.meaning,
    retryable: isRetryable(type),
    requires_human: type.recovery === "human",
    what_to_do: RETRY_ADVICE[type.recovery] + (advice ? ` For example: ${advice}` : ""),
  };
}

const problemOf = (api: Api, slug?: string): Problem =>
  mustBeFound(catalogueOf(api).find(({ type }) => slugOf(type) === slug));

/** The list of all errors, and the page that each problem's `type` points to. */
export const errorPages: Page[] = [
  {
    path: "/errors",
    forms: {
      "application/json": (site) => ({
        data: catalogueOf(site.api).map(({ type }) => summaryOf(type, site)),
      }),
      "text/html": async ({ api }) => (await views()).errorsPage(api, catalogueOf(api)),
    },
  },
  {
    path: "/errors/{slug}",
    variantOf: (request, api) => [slugOf(problemOf(api, request.param("slug")).type)],
    forms: {
      "application/json"(site, [slug]) {
        const problem = problemOf(site.api, slug);
        return { data: { ...summaryOf(problem.type, site), ...usageOf(problem, site) } };
      },
      "text/html": async (site, [slug]) =>
        (await views()).errorPage(problemOf(site.api, slug), site),
    },
  },
];
