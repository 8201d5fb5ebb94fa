import * as z from "zod";
import { choice, defineRead, fields, integer, validationFailed } from "#core";
import type { Operation } from "../core/operations/operation.ts";
import { arm, faultsOf } from "./faults.ts";

const ROUTE = "POST /sandbox/faults";

export function armFault(operations: readonly Operation[]): Operation<typeof ROUTE> {
  const input = fields({
    operation_id: choice(
      "An operationId",
      operations.map(({ id }) => id),
    ),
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
      "Call this to make this key's next calls of an operation fail, over HTTP or MCP. " +
      "It replaces any fault that the key has armed for that operation.",
    input,
    example: { operation_id: operations[0]?.id, fault: "SERVICE_UNAVAILABLE" },
    output: z.object(input.shape),

    handler({ input: { operation_id, fault: name, times }, caller }) {
      const target = operations.find(({ id }) => id === operation_id) as Operation;
      const valid = faultsOf(target);
      const fault = valid.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
      if (!fault) {
        const detail = `'fault' is not one that ${operation_id} can meet.`;
        const message = `One of ${valid.join(", ")}.`;
        throw validationFailed([{ field: "fault", code: "invalid_value", message, detail }]);
      }
      arm(target.isPublic ? undefined : caller.keyId, operation_id, fault, times);
      return { data: { operation_id, fault, times } };
    },
  });
  // The agent under test must not see it.
  return { ...operation, status: 201, httpOnly: true };
}
