import type { Api } from "../core/api.ts";
import type { ProblemType } from "../core/problems/problem.ts";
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

export const errorsPage: Page = {
  path: "/errors",
  forms: {
    "application/json": (site) => ({
      data: catalogueOf(site.api).map(({ type }) => summaryOf(type, site)),
    }),
    "text/html": async ({ api }) => (await views()).errorsPage(api, catalogueOf(api)),
  },
};

/** The page that each problem's `type` points to. */
export const problemPages = (api: Api): Page[] =>
  catalogueOf(api).map((problem) => ({
    path: pathOfError(problem.type),
    forms: {
      "application/json": (site) => ({
        data: { ...summaryOf(problem.type, site), ...usageOf(problem, site) },
      }),
      "text/html": async (site) => (await views()).errorPage(problem, site),
    },
  }));
