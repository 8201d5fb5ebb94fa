import { and, eq, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Runtime } from "../context.ts";
import type { Guard } from "./guard.ts";
import type { Placeholders } from "./prepared.ts";
import { defineQuery } from "./query.ts";
import { Rerun } from "./rerun.ts";
import { db, jsonObject, selectJson } from "./select.ts";

const ROWS_PER_ROUND = 1000;
/** A request may run it several times, and the free plan allows an invocation 50 queries. */
const ROUNDS = 5;

export interface Backfill {
  /** Put it in the `guards` of whatever relies on the new columns: it fills them in first. */
  guard(): Guard<never>;
  /** Put it among the jobs, so that requests seldom have to. */
  run(runtime: Runtime): Promise<void>;
}

/** Fills in columns that only TypeScript can work out, on the rows that were there before them. */
export function defineBackfill<
  Table extends SQLiteTable & { seq: SQLiteColumn },
  From extends string,
  To extends keyof Table["$inferInsert"] & string,
>(backfill: {
  table: Table;
  /** Give it a partial index. */
  isPending: SQL | undefined;
  from: Record<From, SQLiteColumn>;
  to: Record<To, (row: Record<From, string>) => string>;
}): Backfill {
  const { table, isPending, from, to } = backfill;
  const columns = Object.keys(to) as To[];

  const saveAndFindMore = defineQuery((v: Placeholders<{ filled: object[] }>) => {
    const source = sql<string>`${jsonObject(from)} || ''`;
    const filled = (name: string): SQL => sql.raw(`filled.value ->> '${name}'`);
    const save = db
      .update(table as SQLiteTable)
      .set(Object.fromEntries(columns.map((name) => [name, filled(name)])))
      .from(sql`json_each(${v.filled}) as filled`)
      // A row that has changed meanwhile is found again.
      .where(and(eq(table.seq, filled("seq")), eq(source, filled("source"))));
    const pending = selectJson({ seq: table.seq, source }).from(table as SQLiteTable);
    return { writes: [save], rows: pending.where(isPending).limit(ROWS_PER_ROUND) };
  });

  async function run(runtime: Runtime): Promise<void> {
    let filled: object[] = [];
    for (let round = 0; round <= ROUNDS; round++) {
      const rows = await saveAndFindMore(runtime, { filled });
      if (rows.length === 0) return;
      filled = rows.map((row) => {
        const source = JSON.parse(row.source);
        return { ...row, ...Object.fromEntries(columns.map((name) => [name, to[name](source)])) };
      });
    }
  }

  return {
    run,
    guard: () => ({
      violations: selectJson({})
        .from(table as SQLiteTable)
        .where(isPending)
        .limit(1),
      explain: () => new Rerun(run),
    }),
  };
}
