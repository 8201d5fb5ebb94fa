import type { RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import type { Target } from "../../core/answer.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { errorFormats } from "../../core/problems/formats.ts";
import type { Problem } from "../../core/problems/problem.ts";
import { isRetryable } from "../../core/problems/render.ts";
import { exampleAnswer, RETRY_ADVICE, type Site } from "../problems.ts";
import { type HeaderName, headerRefs } from "./headers.ts";
import { Meta, PageMeta } from "./problem-schema.ts";

type ResponseConfig = Exclude<RouteConfig["responses"][string], { $ref: string }>;

const standingHeaders = (operation?: Operation): HeaderName[] => [
  "X-Request-Id",
  ...(operation ? (["RateLimit-Policy", "RateLimit"] as const) : []),
  ...(operation?.deprecated ? (["Deprecation", "Sunset", "Link"] as const) : []),
];

export function successResponse(output: z.ZodType, operation?: Operation): ResponseConfig {
  const { kind, location } = operation ?? {};
  const schema =
    kind === "list"
      ? z.object({ data: z.array(output).describe("One page of entries."), meta: PageMeta })
      : z.object({ data: output, meta: Meta });
  return {
    description:
      kind === "write" ? "Done, now or by an earlier request with this key." : "Success.",
    headers: headerRefs(
      ...standingHeaders(operation),
      kind === "write" && "Idempotency-Replayed",
      location !== undefined && "Location",
    ),
    content: { "application/json": { schema } },
  };
}

/** The response for problems that share a status. */
export function problemResponse(problems: Problem[], target: Target, site: Site): ResponseConfig {
  const types = problems.map(({ type }) => type);
  const examples = problems.map((problem) => [
    problem.type.code,
    { value: exampleAnswer(problem, target, site) },
  ]);
  const codes = { properties: { error_code: { enum: types.map(({ code }) => code) } } };
  const narrowed =
    site.settings.ERROR_FORMAT === "envelope"
      ? { properties: { error: { ...codes, additionalProperties: true } } }
      : codes;
  return {
    description: types
      .map(({ code, meaning, recovery }) => `- \`${code}\`: ${meaning} ${RETRY_ADVICE[recovery]}`)
      .join("\n"),
    headers: headerRefs(
      ...standingHeaders(target.operation),
      types.some(isRetryable) && "Retry-After",
      problems.some(({ details }) => details.headers?.["WWW-Authenticate"]) && "WWW-Authenticate",
    ),
    content: {
      [errorFormats[site.settings.ERROR_FORMAT].mediaType]: {
        schema: { allOf: [{ $ref: "#/components/schemas/Problem" }, narrowed] },
        examples: Object.fromEntries(examples),
      },
    },
  };
}
