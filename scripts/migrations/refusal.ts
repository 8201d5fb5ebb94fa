/** Why no migration was written, and what to do about it. */
export class Refusal extends Error {}

/** Runs `work`, and turns an error from SQLite into a refusal that `explain` words. */
export function orRefuse<Result>(work: () => Result, explain: (reason: string) => string): Result {
  try {
    return work();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === "ERR_SQLITE_ERROR" ? new Refusal(explain(message)) : error;
  }
}
