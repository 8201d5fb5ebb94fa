import { fingerprintOf, version1FingerprintOf } from "../idempotency/fingerprint.ts";
import { requireKey } from "../idempotency/key.ts";
import { isRecord } from "../input/fields.ts";
import { knownNamesAdvice, unknownField, validate } from "../input/validate.ts";
import { validationFailed } from "../problems/catalogue.ts";
import { type Call, fillPath, type Operation } from "./operation.ts";

/** What a transport read from a request. Nothing in it has been checked. */
export interface RawInput {
  /** The body, the query, or a tool's arguments. */
  fields: unknown;
  /** Fields that came in the path. */
  pathFields?: Record<string, string>;
  /** Query names on an operation that takes a body. */
  strayQuery?: string[];
  idempotencyHeader?: string;
}

/** Checks the idempotency key and the input together, so that one answer lists all field errors. */
export function parseInput(
  operation: Operation,
  sent: RawInput,
): Pick<Call, "input" | "idempotency"> {
  const { pathFields = {}, strayQuery = [] } = sent;
  const known = Object.keys(operation.input.shape).filter((name) => !(name in pathFields));
  const { fields, keyField } = splitOffKey(operation, sent.fields);

  const merged = isRecord(fields) ? { ...fields, ...pathFields } : fields;
  const { input, coerced, findings } = validate(operation.input, merged, known);
  for (const name of Object.keys(pathFields)) {
    if (isRecord(fields) && fields[name] != null) {
      findings.push(unknownField(name, `It belongs in the path. ${knownNamesAdvice(known)}`));
    }
  }
  for (const name of strayQuery) {
    findings.push(unknownField(name, `Send a JSON body, not a query. ${knownNamesAdvice(known)}`));
  }

  const isValid = input && findings.length === 0;
  const fingerprint =
    isValid && operation.kind === "write" ? fingerprintOf(input, coerced) : undefined;
  const key =
    operation.kind === "write" &&
    requireKey(
      { header: sent.idempotencyHeader, field: keyField },
      operation.isPublic,
      findings,
      fingerprint,
    );
  if (!isValid) throw validationFailed(findings);
  if (!key || !fingerprint) return { input };

  const route = fillPath(operation.route, (field) => String(input[field]));
  const isSameRequest = (stored: string): boolean =>
    stored === fingerprint || stored === version1FingerprintOf(input, merged, operation.input);
  return { input, idempotency: { key, route, fingerprint, isSameRequest } };
}

/** A POST that writes nothing ignores the key, so that a write's body can be sent to it as is. */
function splitOffKey(operation: Operation, sent: unknown): { fields: unknown; keyField?: unknown } {
  if (operation.method === "GET" || !isRecord(sent)) return { fields: sent };
  const { idempotency_key: keyField, ...fields } = sent;
  return { fields, keyField };
}
