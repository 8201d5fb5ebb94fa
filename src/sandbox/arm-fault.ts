import * as z from "zod";
import { choice, fields, integer } from "../core/input/fields.ts";
import { type Operation, parseRoute } from "../core/operations/operation.ts";
import { validationFailed } from "../core/problems/catalogue.ts";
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

  const operation: Operation<typeof ROUTE, typeof input> = {
    id: "armFault",
    route: ROUTE,
    ...parseRoute(ROUTE),
    // It stores nothing, so it needs no idempotency key, and works during maintenance.
    kind: "read",
    status: 201,
    scope: null,
    // The agent under test must not see it.
    httpOnly: true,
    summary: "Arm a fault (development only)",
    description:
      "Call this to make this key's next calls of an operation fail, over HTTP or MCP. " +
      "It replaces any fault that the key has armed for that operation.",
    input,
    example: { operation_id: operations[0]?.id, fault: "SERVICE_UNAVAILABLE" },
    output: z.object(input.shape),

    async run({ input: { operation_id, fault: name, times }, caller }) {
      const valid = operations.filter(({ id }) => id === operation_id).flatMap(faultsOf);
      const fault = valid.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
      if (!fault) {
        const detail = `'fault' is not one that ${operation_id} can meet.`;
        const message = `One of ${valid.join(", ")}.`;
        throw validationFailed([{ field: "fault", code: "invalid_value", message, detail }]);
      }
      arm(caller.keyId, operation_id, fault, times);
      return { data: JSON.stringify({ operation_id, fault, times }) };
    },
  };
  return operation;
}
