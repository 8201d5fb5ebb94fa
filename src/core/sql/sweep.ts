import { inArray, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Runtime } from "../context.ts";
import type { Values } from "./batch.ts";
import type { Placeholders } from "./prepared.ts";
import { defineQuery } from "./query.ts";
import { db, oneRow, selectJson } from "./select.ts";

// D1 runs one query at a time, so short deletes let other writes through in between. The free plan
// allows an invocation 50 queries, which all of the cron's jobs share. With a cron each minute,
// this is 800 rows a second: a write leaves one idempotency row, and its task another.
export const ROWS_PER_DELETE = 6000;
const DELETES_PER_SWEEP = 8;

/** Deletes the rows that `isStale` picks, up to a bound. The next sweep takes what is left. */
export function defineSweep<V extends Values>(
  table: SQLiteTable,
  isStale: (v: Placeholders<V>) => SQL | undefined,
): (runtime: Runtime, values: V) => Promise<void> {
  const deleteSome = defineQuery((v: Placeholders<V>) => {
    const stale = db.select({ rowid: sql`rowid` }).from(table).where(isStale(v));
    return {
      writes: [db.delete(table).where(inArray(sql`rowid`, stale.limit(ROWS_PER_DELETE)))],
      rows: selectJson({ rows: sql<number>`changes()` }).from(oneRow),
    };
  });
  return (runtime, values) => sweep(() => deleteSome(runtime, values));
}

/** Repeats a step for as long as it finds a full share of rows, up to a bound. */
export async function sweep(step: () => Promise<{ rows: number }[]>): Promise<void> {
  for (let round = 0; round < DELETES_PER_SWEEP; round++) {
    const [{ rows = 0 } = {}] = await step();
    if (rows < ROWS_PER_DELETE) return;
  }
}
