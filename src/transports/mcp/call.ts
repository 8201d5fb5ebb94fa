import type { Grant } from "../../core/access/grant.ts";
import type { Answer } from "../../core/answer.ts";
import type { Api } from "../../core/api.ts";
import type { RequestContext } from "../../core/context.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { perform } from "../../core/pipeline.ts";

/** One request to /mcp. A tool call's `admission` may hold a refusal, which becomes its result. */
export interface Visit {
  api: Api;
  admission: Promise<Grant>;
  context: RequestContext;
}

/** These go on the HTTP answer too, for a client that reads them there. */
const PASSED_ON = ["Retry-After", "RateLimit", "RateLimit-Policy", "Idempotency-Replayed"];

export const findTool = ({ operations }: Api, name: unknown): Operation | undefined =>
  operations.find(({ id, httpOnly }) => id === name && !httpOnly);

export async function callTool(
  operation: Operation,
  fields: Record<string, unknown>,
  { api, admission, context }: Visit,
): Promise<Answer> {
  const incoming = { operation, admission, pathFields: fields, read: () => ({ fields }) };
  const answer = await perform(incoming, context, api.intercept);
  for (const name of PASSED_ON) {
    if (answer.headers[name]) context.headers[name] = answer.headers[name];
  }
  return answer;
}

/** A CallToolResult's members, as JSON text: the body is JSON already, and is not parsed again. */
export function resultMembers({ status, body }: Answer): string {
  const content = `"content":[{"type":"text","text":${JSON.stringify(body)}}]`;
  return status < 400 ? `${content},"structuredContent":${body}` : `${content},"isError":true`;
}
