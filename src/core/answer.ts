import type { RequestContext } from "./context.ts";
import { describeError } from "./log.ts";
import { type Deprecation, deprecationMeta } from "./operations/deprecation.ts";
import type { Operation, Result } from "./operations/operation.ts";
import {
  internalError,
  notMigrated,
  serviceUnavailable,
  storageExhausted,
} from "./problems/catalogue.ts";
import { errorFormats } from "./problems/formats.ts";
import { Problem } from "./problems/problem.ts";
import { type FailedRequest, problemBody, problemHeaders } from "./problems/render.ts";
import { StorageError } from "./storage.ts";

/** What a transport sends: the same body over HTTP and MCP. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string;
  revealed?: Result["revealed"];
}

/** What was asked for. There is no operation when the path or the method is unknown. */
export interface Target {
  method: string;
  instance: string;
  operation?: Operation;
}

export function success(result: Result, context: RequestContext, operation?: Operation): Answer {
  const meta = { ...metaOf(context, operation?.deprecated), ...result.meta };
  context.log.replayed = result.meta?.replayed;
  return {
    status: result.status ?? operation?.status ?? 200,
    headers: { "Content-Type": "application/json", ...result.headers },
    body: `{"data":${result.data},"meta":${JSON.stringify(meta)}}`,
    revealed: result.revealed,
  };
}

/** Turns whatever was thrown into its problem. What lies behind it goes to the log alone. */
export function failure(thrown: unknown, context: RequestContext, target: Target): Answer {
  const problem = problemFor(thrown);
  const body = problemBody(problem, failedRequest(target, context));
  const { mediaType, render } = errorFormats[context.settings.ERROR_FORMAT];

  context.problem = problem;
  context.log.error_code = body.error_code;
  context.log.outcome = body.outcome;
  if (problem !== thrown) context.log.cause = describeError(thrown);
  return {
    status: body.status,
    headers: { "Content-Type": mediaType, ...problemHeaders(problem) },
    body: JSON.stringify(render(body, metaOf(context, target.operation?.deprecated))),
  };
}

export function failedRequest(
  { method, instance, operation }: Target,
  { origin, requestId, outcome }: Pick<RequestContext, "origin" | "requestId" | "outcome">,
): FailedRequest {
  return {
    origin,
    requestId,
    instance,
    outcome: ["GET", "HEAD", "OPTIONS"].includes(method) ? undefined : outcome,
    nothingDone: operation?.nothingDone,
    hasIdempotencyKey: operation?.kind === "write",
  };
}

function problemFor(thrown: unknown): Problem {
  if (thrown instanceof Problem) return thrown;
  if (!(thrown instanceof StorageError)) return internalError;
  if (thrown.kind === "unmigrated") return notMigrated;
  if (thrown.kind === "exhausted") return storageExhausted;
  return thrown.mayStillCommit ? serviceUnavailable : internalError;
}

const metaOf = ({ requestId }: RequestContext, deprecated?: Deprecation): object => ({
  request_id: requestId,
  timestamp: new Date().toISOString(),
  deprecation: deprecated && deprecationMeta(deprecated),
});
