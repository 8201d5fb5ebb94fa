import {
  accountClosed,
  apiKeyExpired,
  apiKeyRevoked,
  insufficientScope,
  rateLimitExceeded,
  unknownKey,
} from "../access/problems.ts";
import { keyMalformed, keyMissing, keyReused } from "../idempotency/problems.ts";
import { unknownField } from "../input/validate.ts";
import { oncePer } from "../once.ts";
import {
  internalError,
  maintenance,
  malformedJson,
  notMigrated,
  payloadTooLarge,
  resourceBusy,
  serviceUnavailable,
  unsupportedMediaType,
  validationFailed,
} from "../problems/catalogue.ts";
import type { Problem } from "../problems/problem.ts";
import { operationSunset } from "./deprecation.ts";
import type { Operation } from "./operation.ts";

const spentQuota = { name: "key", limit: 60, window_seconds: 60, available: 0, resetSeconds: 1 };

const ON_A_KEY = [unknownKey, apiKeyRevoked, apiKeyExpired, accountClosed];

const ON_ANY_CALL = [
  rateLimitExceeded({ ...spentQuota, allowed: false, soonestMs: 0 }),
  validationFailed([unknownField("colour", "Use only the names that the operation lists.")]),
  internalError,
  notMigrated,
  serviceUnavailable,
];

const ON_A_BODY = [
  malformedJson("is not valid JSON"),
  payloadTooLarge(),
  unsupportedMediaType("Content-Type"),
];

const ON_A_WRITE = [
  keyMissing([]),
  keyMalformed("idempotency_key", []),
  keyReused("other fields", "the_id_from_the_first_answer"),
  resourceBusy,
  maintenance,
];

/** One example of every problem that an operation can answer with, by status. */
export const problemsOf = oncePer((operation: Operation): Problem[] => {
  const { isPublic, scopes, method, kind, deprecated, problems = [] } = operation;
  const examples = [
    ...ON_ANY_CALL,
    ...(isPublic ? [] : ON_A_KEY),
    ...scopes.slice(0, 1).map(insufficientScope),
    ...(method === "GET" ? [] : ON_A_BODY),
    ...(kind === "write" ? ON_A_WRITE : []),
    ...(deprecated ? [operationSunset(deprecated)] : []),
    ...problems,
  ];
  return onePerCode(examples);
});

/** Undefined unless the operation can answer with that code. */
export const exampleOf = (operation: Operation, code: string): Problem | undefined =>
  problemsOf(operation).find(({ type }) => type.code === code);

/** The last example of each code wins. */
export function onePerCode(examples: Problem[]): Problem[] {
  const byCode = new Map(examples.map((problem) => [problem.type.code, problem]));
  return [...byCode.values()].sort((a, b) => a.type.status - b.type.status);
}
