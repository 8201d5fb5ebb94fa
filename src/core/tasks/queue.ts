// The statements that move tasks. Only the first task of a lane has a `run_at`.
import { and, eq, gt, min, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Write } from "../idempotency/statements.ts";
import { db, lookUp } from "../sql/select.ts";
import { tasks } from "./tables.ts";

/** `source` is a query with the columns `position`, `id`, `input`, `lane` and `at`. */
export function insertTasks(type: string, source: SQLWrapper, now: SQL | string): Write {
  const isFirst = sql`given.lane is null or (
    row_number() over (partition by given.lane order by given.position) = 1
    and not exists (select 1 from ${tasks} where ${tasks.lane} = given.lane))`;
  // The columns in the table's order.
  const rows = sql`select null, given.id, ${type}, given.input, given.lane, given.at,
    iif(${isFirst}, given.at, null), 0, null, null, null, ${now}
    from ${source} as given order by given.position`;
  return waking(db.insert(tasks).select(rows));
}

/** Takes out a task that is first in its lane, by its id: a restore rewinds positions. */
export function removeTask(id: SQL | string): Write[] {
  const isThis = eq(tasks.id, id);
  const later = alias(tasks, "later");
  const next = db
    .select({ seq: min(later.seq) })
    .from(later)
    .where(
      and(eq(later.lane, lookUp(tasks.lane, isThis)), gt(later.seq, lookUp(tasks.seq, isThis))),
    );
  return [
    db.update(tasks).set({ runAt: tasks.notBefore }).where(eq(tasks.seq, next)),
    db.delete(tasks).where(isThis),
  ].map(waking);
}

/** Marks a write after which another task may be due. */
export const waking = (write: Write): Write => Object.assign(write, { signal: "task" as const });
