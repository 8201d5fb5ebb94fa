// The error catalogue as the spec and /errors show it.
import { uniqBy } from "es-toolkit/array";
import { failedRequest, type Target } from "../core/answer.ts";
import type { Api } from "../core/api.ts";
import type { Env } from "../core/env.ts";
import { invalidSignature } from "../core/hook.ts";
import { operationSunset } from "../core/operations/deprecation.ts";
import { exampleOf, onePerCode, problemsOf } from "../core/operations/problems.ts";
import { methodNotAllowed, unknownPath } from "../core/problems/catalogue.ts";
import { errorFormats } from "../core/problems/formats.ts";
import type { Problem, ProblemDetails, ProblemType, Recovery } from "../core/problems/problem.ts";
import { problemBody, slugOf } from "../core/problems/render.ts";
import type { Settings } from "../core/settings.ts";

/** What a discovery page depends on, besides the code. */
export interface Site {
  api: Api;
  origin: string;
  env: Env;
  settings: Settings;
}

export const RETRY_ADVICE: Record<Recovery, string> = {
  change: "Not retryable: change the request as `next_action` says.",
  wait: "Retryable: wait `retry_after_seconds`, then resend, with the same idempotency key if any.",
  "retry-once": "Retry once after 5 s, with the same idempotency key if any, then stop and report.",
  human: "Not retryable: stop, and give a person `next_action` and `request_id`.",
};

export const pathOfError = (type: ProblemType): string => `/errors/${slugOf(type)}`;

/** Every declared example of a problem. The first operation's come last. */
function examplesOf({ operations, resources }: Api): Problem[] {
  const retired = { since: "2030-01-01", sunset: "2030-07-01", successor: "/v2/example" };
  return [
    unknownPath,
    methodNotAllowed(["GET", "HEAD"]),
    operationSunset(retired),
    ...(resources.some(({ hooks }) => hooks?.length) ? [invalidSignature] : []),
    ...operations.toReversed().flatMap(problemsOf),
  ];
}

/** One example of every code that the API can answer with, by status. */
export const catalogueOf = (api: Api): Problem[] => onePerCode(examplesOf(api));

/** The examples of a code that give advice, one for each piece of it. */
export function casesOf({ code }: ProblemType, api: Api): ProblemDetails[] {
  const examples = examplesOf(api).filter(
    ({ type, details }) => type.code === code && details.advice,
  );
  return uniqBy(examples.map(({ details }) => details).toReversed(), ({ advice }) => advice);
}

/** The operations that can answer with a problem's code, and the answer of the first. */
export function usageOf(problem: Problem, site: Site): { operations: string[]; example: object } {
  const operations = site.api.operations.filter((each) => exampleOf(each, problem.type.code));
  const [operation] = operations;
  const target = {
    method: operation?.method ?? "GET",
    instance: operation?.path ?? "/path",
    operation,
  };
  return {
    operations: operations.map(({ id }) => id),
    example: exampleAnswer(problem, target, site),
  };
}

/** Made by the renderer that makes the real ones. */
function exampleAnswer(problem: Problem, target: Target, { origin, settings }: Site): object {
  const requestId = "req_1";
  const request = failedRequest(target, { origin, requestId, outcome: "not_applied" });
  const meta = { request_id: requestId, timestamp: "2030-01-01T12:00:00.000Z" };
  return errorFormats[settings.ERROR_FORMAT].render(problemBody(problem, request), meta);
}
