import * as z from "zod";
import { defineRead, fields, integer, validationFailed } from "#core";
import type { Operation } from "../core/operations/operation.ts";
import { arm, faultsOf } from "./faults.ts";

const ROUTE = "POST /sandbox/faults";

/** The name as it is spelt in `valid`, whatever the case in which it was sent. */
function oneOf(valid: string[], sent: string, field: string, complaint: string): string {
  const found = valid.find((name) => name.toLowerCase() === sent.toLowerCase());
  if (found) return found;
  const [detail, message] = [`'${field}' ${complaint}.`, `One of ${valid.join(", ")}.`];
  throw validationFailed([{ field, code: "invalid_value", message, detail }]);
}

export function armFault(operations: readonly Operation[]): Operation<typeof ROUTE> {
  const input = fields({
    operation_id: z.string().trim().describe("An operationId from this document."),
    fault: z
      .string()
      .trim()
      .meta({
        description:
          "Any error_code that the operation can answer, lost_response (a write commits, then " +
          "answers 503 with outcome unknown) or malformed_response (a proxy's 502 HTML page).",
        examples: ["SERVICE_UNAVAILABLE"],
      }),
    times: integer("How many calls meet it (default 1; 0 disarms)", { min: 0, max: 1000 }).default(
      1,
    ),
  });

  // It stores nothing, so it is a read: it needs no idempotency key, and works during maintenance.
  const operation = defineRead({
    id: "armFault",
    route: ROUTE,
    scope: null,
    summary: "Arm a fault (development only)",
    description:
      "Call this to make this key's next calls of an operation fail, in place of any earlier fault.",
    input,
    example: { operation_id: operations[0]?.id, fault: "SERVICE_UNAVAILABLE" },
    output: z.object({
      operation_id: z.string().describe("The operation."),
      fault: z.string().describe("Its fault."),
      times: z.int().describe("Calls left."),
    }),

    handler({ input: { operation_id, fault: name, times }, caller }) {
      const ids = operations.map(({ id }) => id);
      const id = oneOf(ids, operation_id, "operation_id", "names no operation");
      const target = operations[ids.indexOf(id)] as Operation;
      const fault = oneOf(faultsOf(target), name, "fault", `is not one that ${id} can meet`);
      arm(target.isPublic ? undefined : caller.keyId, target.id, fault, times);
      return { data: { operation_id: target.id, fault, times } };
    },
  });
  // The agent under test must not see it.
  return { ...operation, status: 201, httpOnly: true };
}
