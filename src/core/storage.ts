import type { Runtime } from "./context.ts";

/** Only `unavailable` and `overloaded` leave it open whether a write took effect. */
type FailureKind = "constraint" | "unmigrated" | "bug" | "exhausted" | "overloaded" | "unavailable";

// D1 reports its errors as text: developers.cloudflare.com/d1/observability/debug-d1
const KINDS: [RegExp, FailureKind][] = [
  [/SQLITE_CONSTRAINT/, "constraint"],
  [/no such (table|column)|has no column named/, "unmigrated"],
  [/SQLITE_(ERROR|MISMATCH|TOOBIG|RANGE)|D1_(TYPE_ERROR|COLUMN_NOTFOUND)/, "bug"],
  [/maximum DB size|storage limit|free tier|SQLITE_FULL/i, "exhausted"],
  [/overloaded|exceeded (its (memory|CPU time) limit|timeout)|SQLITE_NOMEM/i, "overloaded"],
];

export class StorageError extends Error {
  override readonly name = "StorageError";
  readonly kind: FailureKind;

  constructor(cause: unknown) {
    super(cause instanceof Error ? cause.message : "The call failed");
    this.kind = KINDS.find(([pattern]) => pattern.test(this.message))?.[1] ?? "unavailable";
  }

  get mayStillCommit(): boolean {
    return this.kind === "unavailable" || this.kind === "overloaded";
  }
}

/** Every call to D1 or a Durable Object goes through here, so that none can hang a request. */
export function callStorage<Result>(
  { settings }: Runtime,
  call: () => Promise<Result>,
): Promise<Result> {
  let timer: ReturnType<typeof setTimeout>;
  return new Promise<Result>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("No answer in time")), settings.STORAGE_TIMEOUT_MS);
    call().then(resolve, reject);
  })
    .catch((error: unknown) => {
      throw new StorageError(error);
    })
    .finally(() => clearTimeout(timer));
}
