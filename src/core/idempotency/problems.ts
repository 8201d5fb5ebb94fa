import * as z from "zod";
import { existingId } from "../problems/catalogue.ts";
import {
  type Finding,
  finding,
  fromFindings,
  type Problem,
  problemType,
} from "../problems/problem.ts";

const IDEMPOTENCY_KEY_MISSING = problemType({
  code: "IDEMPOTENCY_KEY_MISSING",
  status: 400,
  title: "Idempotency key missing",
  recovery: "change",
  meaning: "A write came without an idempotency key. `errors` lists its other field errors too.",
  members: {
    fingerprint: z
      .string()
      .describe("If the input is valid: equal for inputs that count as the same. Never a key."),
  },
});

export function keyMissing(otherFindings: Finding[], fingerprint?: string): Problem {
  const message = "A write needs the 'Idempotency-Key' header or the 'idempotency_key' field.";
  return IDEMPOTENCY_KEY_MISSING({
    ...fromFindings(
      [finding("idempotency_key", "required", message), ...otherFindings],
      "Add a new UUID as the key, correct any other field in 'errors', and send again. " +
        "Keep that key for every retry.",
    ),
    members: { fingerprint },
  });
}

const IDEMPOTENCY_KEY_INVALID = problemType({
  code: "IDEMPOTENCY_KEY_INVALID",
  status: 400,
  title: "Idempotency key invalid",
  recovery: "change",
  meaning: "The key is not 1 to 255 printable ASCII characters, or the header and body differ.",
});

const keyInvalid = (findings: Finding[]): Problem =>
  IDEMPOTENCY_KEY_INVALID(
    fromFindings(
      findings,
      "Send one valid key, such as a UUID, correct any other field in 'errors', and send again.",
    ),
  );

export function keyMalformed(field: string, otherFindings: Finding[], min = 1): Problem {
  const message = `'${field}' must be text of ${min} to 255 printable ASCII characters.`;
  return keyInvalid([finding(field, "invalid_format", message), ...otherFindings]);
}

export function keysDiffer(otherFindings: Finding[]): Problem {
  const message = "'idempotency_key' differs from the 'Idempotency-Key' header. Send only one.";
  return keyInvalid([finding("idempotency_key", "conflict", message), ...otherFindings]);
}

const IDEMPOTENCY_KEY_REUSED = problemType({
  code: "IDEMPOTENCY_KEY_REUSED",
  status: 422,
  title: "Idempotency key reused",
  recovery: "change",
  meaning: "The key already served a different request, whose result is `existing_id`.",
  members: { existing_id: existingId },
});

export function keyReused(how: "other fields" | "another API key", id?: string): Problem {
  const message = `This idempotency key already served a request with ${how}.`;
  return IDEMPOTENCY_KEY_REUSED({
    ...fromFindings(
      [finding("idempotency_key", "reused", message)],
      `${id ? "Look at 'existing_id' first: if it is what you wanted, you are done. " : ""}Use a new key only if you want this as well.`,
    ),
    members: { existing_id: id },
  });
}
