import type { Api } from "../core/api.ts";
import type { Problem, ProblemType } from "../core/problems/problem.ts";
import { isRetryable } from "../core/problems/render.ts";
import type { Page } from "./page.ts";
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

/** The list of all errors, and the page that each problem's `type` points to. */
export function errorPages(api: Api): Page[] {
  const problems = catalogueOf(api);
  const index: Page = {
    path: "/errors",
    forms: {
      "application/json": (site) => ({ data: problems.map(({ type }) => summaryOf(type, site)) }),
      "text/html": async () => (await views()).errorsPage(api, problems),
    },
  };
  return [index, ...problems.map(problemPage)];
}

const problemPage = (problem: Problem): Page => ({
  path: pathOfError(problem.type),
  forms: {
    "application/json": (site) => ({
      data: { ...summaryOf(problem.type, site), ...usageOf(problem, site) },
    }),
    "text/html": async (site) => (await views()).errorPage(problem, site),
  },
});
