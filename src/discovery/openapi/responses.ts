import type { RouteConfig } from "@hono/zod-openapi";
import { pascalCase } from "es-toolkit/string";
import type { Operation } from "../../core/operations/operation.ts";
import { errorFormats } from "../../core/problems/formats.ts";
import type { Problem, Recovery } from "../../core/problems/problem.ts";
import { isRetryable } from "../../core/problems/render.ts";
import { type Site, usageOf } from "../problems.ts";
import { type Components, nameIn, type Reference, referTo } from "./components.ts";
import { type HeaderName, headerRefs } from "./headers.ts";
import { namedSchema } from "./schemas.ts";

/** What the responses depend on. /health has this much, though it is no operation. */
export type Answering = Pick<
  Operation,
  "id" | "kind" | "status" | "output" | "deprecated" | "location"
>;

export interface Failure {
  description: string;
  headers?: object;
  content: Record<string, { examples?: object }>;
}

type Responses = RouteConfig["responses"];

/** Short, as it is under every status. The document's description has the whole of it. */
const RETRY: Record<Recovery, string> = {
  change: "Not retryable as it is.",
  wait: "Retry after `retry_after_seconds`.",
  "retry-once": "Retry once.",
  human: "Not retryable: ask a person.",
};

const deprecationHeaders = ({ deprecated }: Answering): HeaderName[] =>
  deprecated ? ["Deprecation", "Sunset", "Link"] : [];

export function successOf(operation: Answering, components: Components): Responses {
  const { id, kind, status, output, location } = operation;
  const place = pascalCase(id) + (kind === "list" ? "Entry" : "Data");
  const data = namedSchema(output, "output", place, components);
  const subject = data.$ref ? nameIn(data as Reference) : place;
  const [name, properties] =
    kind === "list"
      ? ["Page", { data: { type: "array", items: data }, meta: referTo("schemas", "PageMeta") }]
      : ["Answer", { data, meta: referTo("schemas", "Meta") }];
  const envelope = { type: "object", properties, required: ["data", "meta"] };

  const headers = deprecationHeaders(operation);
  if (location) headers.push("Location");
  const response = {
    description: kind === "write" ? "Done." : "OK.",
    headers: headerRefs(headers, components),
    content: {
      "application/json": { schema: components.add("schemas", subject + name, envelope) },
    },
  };
  return { [status]: response as Responses[string] };
}

/** One response for each status, which operations with the same codes share. */
export function failuresOf(
  operation: Answering,
  problems: Problem[],
  { settings }: Site,
  components: Components,
): Responses {
  const responses: Responses = {};
  for (const [status, group] of Map.groupBy(problems, ({ type }) => type.status)) {
    const headers = deprecationHeaders(operation);
    if (status === 429) headers.push("RateLimit-Policy", "RateLimit");
    if (group.some(({ type }) => isRetryable(type))) headers.push("Retry-After");
    if (group.some(({ details }) => details.headers?.["WWW-Authenticate"])) {
      headers.push("WWW-Authenticate");
    }
    responses[status] = components.share("responses", `E${status}`, {
      description: codesAndAdvice(group),
      headers: headerRefs(headers, components),
      content: {
        [errorFormats[settings.ERROR_FORMAT].mediaType]: {
          schema: referTo("schemas", "Problem"),
        },
      },
    });
  }
  return responses;
}

/** A line for each way to recover. */
function codesAndAdvice(problems: Problem[]): string {
  const line = ([recovery, group]: [Recovery, Problem[]]): string =>
    `- ${group.map(({ type }) => `\`${type.code}\``).join(", ")}: ${RETRY[recovery]}`;
  return [...Map.groupBy(problems, ({ type }) => type.recovery)].map(line).join("\n");
}

/** Gives each code one example, in the first response that lists it. */
export function addExamples(responses: Failure[], problems: Problem[], site: Site): void {
  for (const problem of problems) {
    const { code } = problem.type;
    const response = responses.find(({ description }) => description.includes(`\`${code}\``));
    for (const content of Object.values(response?.content ?? {})) {
      content.examples = { ...content.examples, [code]: { value: usageOf(problem, site).example } };
    }
  }
}
