// The problems that any API meets. A resource keeps its own in its folder.
import * as z from "zod";
import { type Finding, finding, fromFindings, type Problem, problemType } from "./problem.ts";

export const MAX_BODY_BYTES = 64 * 1024;

export const existingId = z.string().describe("The id of the record that already exists.");

export const MALFORMED_JSON = problemType({
  code: "MALFORMED_JSON",
  status: 400,
  title: "Malformed JSON",
  recovery: "change",
  meaning: "The body is not JSON, is not UTF-8, or is empty where one is required.",
});

export const malformedJson = (cause: string): Problem =>
  MALFORMED_JSON({
    detail: `The request body ${cause}.`,
    advice: "Send one JSON object, encoded as UTF-8, with names and text in double quotes.",
  });

export const NOT_FOUND = problemType({
  code: "NOT_FOUND",
  status: 404,
  title: "Not found",
  recovery: "change",
  meaning: "Nothing that this key may see has that id, or the path does not exist.",
});

/** `source` is the operation that lists the things. */
export function notFound(thing: string, source: string, field = "id"): Problem<"NOT_FOUND"> {
  const message = `'${field}' names no ${thing} that this API key can see.`;
  const advice = `Take '${field}' from ${source}, and send again.`;
  return NOT_FOUND(fromFindings([finding(field, "not_found", message)], advice));
}

export const unknownPath = NOT_FOUND({
  detail: "This API has nothing at the path shown in 'instance'.",
  advice: "Choose a path from /openapi.json.",
});

const METHOD_NOT_ALLOWED = problemType({
  code: "METHOD_NOT_ALLOWED",
  status: 405,
  title: "Method not allowed",
  recovery: "change",
  meaning: "The path exists, but not with this method. The Allow header lists its methods.",
});

export const methodNotAllowed = (allowed: string[]): Problem =>
  METHOD_NOT_ALLOWED({
    detail: `This path takes only ${allowed.join(", ")}.`,
    advice: `Use ${allowed.join(" or ")}, or choose another path from /openapi.json.`,
    headers: { Allow: allowed.join(", ") },
  });

export const INVALID_TRANSITION = problemType({
  code: "INVALID_TRANSITION",
  status: 409,
  title: "Invalid transition",
  recovery: "change",
  meaning: "The record's state does not allow this step. The answer names the state.",
});

export const resourceBusy = problemType({
  code: "RESOURCE_BUSY",
  status: 409,
  title: "Resource busy",
  recovery: "wait",
  meaning: "Other requests kept changing the data while this one was being checked.",
})({
  detail: "Other requests changed the data each time that this one was about to commit.",
  advice: "If it keeps happening, send changes to one record one at a time.",
  retryAfterSeconds: 1,
});

const PAYLOAD_TOO_LARGE = problemType({
  code: "PAYLOAD_TOO_LARGE",
  status: 413,
  title: "Payload too large",
  recovery: "change",
  meaning: `The body is over ${MAX_BODY_BYTES} bytes.`,
});

export const payloadTooLarge = (maxBytes = MAX_BODY_BYTES): Problem =>
  PAYLOAD_TOO_LARGE({
    detail: `The request body is over the limit of ${maxBytes} bytes.`,
    advice: "Shorten the body, or split the work over several requests.",
  });

const UNSUPPORTED_MEDIA_TYPE = problemType({
  code: "UNSUPPORTED_MEDIA_TYPE",
  status: 415,
  title: "Unsupported media type",
  recovery: "change",
  meaning: "The body is declared as something other than uncompressed UTF-8 JSON.",
});

export const unsupportedMediaType = (header: "Content-Type" | "Content-Encoding"): Problem =>
  UNSUPPORTED_MEDIA_TYPE({
    detail: `The ${header} header declares a body that is not plain UTF-8 JSON.`,
    advice: "Send uncompressed UTF-8 JSON with 'Content-Type: application/json'.",
  });

const VALIDATION_FAILED = problemType({
  code: "VALIDATION_FAILED",
  status: 422,
  title: "Validation failed",
  recovery: "change",
  meaning: "Fields are missing, unknown or invalid. `errors` lists each with its rule.",
});

export const validationFailed = (findings: Finding[]): Problem<"VALIDATION_FAILED"> =>
  VALIDATION_FAILED(fromFindings(findings, "Correct every field in 'errors' and send again."));

export const internalError = problemType({
  code: "INTERNAL_ERROR",
  status: 500,
  title: "Internal error",
  recovery: "retry-once",
  meaning: "The server met a fault of its own.",
})({
  detail: "The server met an unexpected fault, which is logged under this request's id.",
  advice: "If it fails again, the API's operator can find the cause in the log by the request id.",
  retryAfterSeconds: 5,
});

const SETUP_REQUIRED = problemType({
  code: "SETUP_REQUIRED",
  status: 500,
  title: "Setup required",
  recovery: "human",
  meaning: "The deployment needs its operator, for a migration, a setting or more storage.",
});

export const notMigrated = SETUP_REQUIRED({
  detail: "The database migrations have not all been applied.",
  advice:
    "The API's operator must run 'npm run db:generate' if a table has changed, and then 'npm run deploy', or locally 'npm run dev' again.",
});

export const storageExhausted = SETUP_REQUIRED({
  detail: "The database is full, or the Cloudflare plan's daily allowance is spent.",
  advice: "The API's operator must free space or upgrade the plan. Allowances renew at 00:00 UTC.",
});

export const badSetting = (findings: Finding[]): Problem =>
  SETUP_REQUIRED(
    fromFindings(
      findings.map((bad) => ({ ...bad, detail: `The setting ${bad.detail}`, example: undefined })),
      "The API's operator must correct the setting, in wrangler.toml or with 'wrangler secret put'.",
    ),
  );

export const serviceUnavailable = problemType({
  code: "SERVICE_UNAVAILABLE",
  status: 503,
  title: "Service unavailable",
  recovery: "wait",
  meaning: "The database or the rate limiter is failing, overloaded or too slow.",
})({
  detail: "The database or the rate limiter failed, or did not answer in time.",
  advice: "If it fails again, wait longer each time.",
  retryAfterSeconds: 2,
});

export const maintenance = problemType({
  code: "MAINTENANCE",
  status: 503,
  title: "Maintenance",
  recovery: "wait",
  meaning: "The operator has paused writes. Reads still work.",
})({
  detail: "Writes are paused for maintenance. Reads still work.",
  advice: "If the pause lasts, ask the API's operator when it ends.",
  retryAfterSeconds: 60,
});
