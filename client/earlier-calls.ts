import { ApiError, type Problem } from "./error.ts";

const MAX_KEYS = 1000;

/** A call's own tries say nothing of an earlier call under the same key, which may have landed. */
export class EarlierCalls {
  /** The keys whose last call ended `unknown`, oldest first. */
  readonly #unknown = new Set<string>();

  /** The error, with an outcome that covers those calls too. */
  failed(error: ApiError, isFirstUse: boolean): ApiError {
    const { idempotencyKey, problem, cause } = error;
    if (idempotencyKey === undefined) return error;
    const isUnknown = error.outcome === "unknown" || this.#unknown.has(idempotencyKey);
    if (isUnknown) this.#remember(idempotencyKey);
    else if (isFirstUse || refusesTheRequestItself(problem)) return error;
    return new ApiError(problem, { idempotencyKey, outcome: "unknown" }, { cause });
  }

  succeeded(idempotencyKey = ""): void {
    this.#unknown.delete(idempotencyKey);
  }

  #remember(idempotencyKey: string): void {
    const [oldest = ""] = this.#unknown.add(idempotencyKey);
    if (this.#unknown.size > MAX_KEYS) this.#unknown.delete(oldest);
  }
}

/**
 * Such input either was never valid or, had it been applied, would have been replayed. A refusal of
 * the caller or of the moment, such as a 401 or a 429, comes before the server looks at the key.
 */
const refusesTheRequestItself = ({ error_code, status = 0, retryable }: Problem): boolean =>
  error_code === "INVALID_CALL" ||
  ([400, 404, 409, 413, 422].includes(status) &&
    !retryable &&
    error_code !== "IDEMPOTENCY_KEY_REUSED");
