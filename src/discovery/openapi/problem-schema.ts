import * as z from "zod";
import { timestamp } from "../../core/output.ts";
import type { ProblemType } from "../../core/problems/problem.ts";
import type { Settings } from "../../core/settings.ts";

const requestId = z.string().describe("This request's id, which finds its log line.");

export const Meta = z
  .object({
    request_id: requestId,
    timestamp: timestamp("When the answer was made"),
    replayed: z
      .literal(true)
      .optional()
      .describe("Present if this is the stored answer to an earlier request with the same key."),
    deprecation: z
      .object({
        since: timestamp("When the operation was deprecated"),
        sunset: timestamp("When it stops working"),
        successor: z.string().describe("The path or URL of what replaces it."),
      })
      .meta({ id: "Deprecation" })
      .optional()
      .describe("Present if the operation is deprecated."),
  })
  .meta({ id: "Meta" });

export const PageMeta = z
  .object({
    ...Meta.omit({ replayed: true }).shape,
    next_cursor: z
      .string()
      .nullable()
      .describe("Pass it as 'cursor' for the next page. Null on the last page."),
  })
  .meta({ id: "PageMeta" });

const FieldError = z
  .object({
    field: z.string().describe("The field's path as it was sent, such as items[1].quantity."),
    code: z.string().describe("A stable name for the field error, such as required or too_large."),
    message: z.string().describe("The rule that the field breaks."),
    example: z.unknown().optional().describe("A value that would be valid, where there is one."),
  })
  .meta({ id: "FieldError" });

/** The schema of every failure, in the shape that ERROR_FORMAT chooses. */
export function problemSchema(types: ProblemType[], format: Settings["ERROR_FORMAT"]): z.ZodType {
  const detail = z.string().describe("What is wrong this time, with the field or the numbers.");
  const retryable = z.boolean().describe("True if waiting and resending is the right move.");
  const ownMembers: z.ZodRawShape = Object.assign({}, ...types.map(({ members }) => members));
  const extensions = {
    error_code: z
      .enum(types.map(({ code }) => code))
      .describe("What to branch on. /errors explains each code."),
    errors: z
      .array(FieldError)
      .describe("Every field error at once. Empty if no field is to blame."),
    errors_omitted: z
      .int()
      .optional()
      .describe("How many more field errors did not fit in 'errors'."),
    retry_after_seconds: z.int().min(1).optional().describe("If retryable: wait this long first."),
    outcome: z
      .enum(["not_applied", "unknown"])
      .optional()
      .describe("On a write: whether this request took effect. If unknown, resend with its key."),
    requires_human: z.literal(true).optional().describe("If present, stop: a person must act."),
    next_action: z.string().describe("What to do now."),
    request_id: requestId,
    ...z.object(ownMembers).partial().shape,
  };

  if (format === "envelope") {
    const field = z.string().nullable().describe("The first field in 'errors', or null.");
    const error = z.object({ message: detail, field, retry: retryable, ...extensions });
    return z.object({ error: error.describe("What went wrong."), meta: Meta });
  }
  return z.object({
    type: z.url().describe("A page about this kind of problem."),
    title: z.string().describe("The name of this kind of problem."),
    status: z.int().describe("The HTTP status."),
    detail,
    instance: z.string().describe("The path that was called."),
    retryable,
    ...extensions,
  });
}
