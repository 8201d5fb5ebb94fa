import { and, asc, desc, eq, gt, lt, type SQL } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import * as z from "zod";
import { integer } from "../input/fields.ts";
import { validationFailed } from "../problems/catalogue.ts";
import { finding } from "../problems/problem.ts";
import type { Placeholders, Values } from "../sql/batch.ts";
import { type Guards, mustExist } from "../sql/guard.ts";
import { db, lookUp } from "../sql/select.ts";
import {
  type Circumstances,
  type Declaration,
  type Operation,
  parseRoute,
  type Route,
} from "./operation.ts";
import { planReader, type ReadPlan } from "./read.ts";

/** Spread these into a list's input. */
export const pageFields = {
  limit: integer("Entries per page (default 20)", { min: 1, max: 100, example: 20 }).default(20),
  cursor: z
    .string()
    .trim()
    .toLowerCase()
    .max(64)
    .describe(
      "The previous page's meta.next_cursor, unchanged (up to 64 characters). Leave out for the first page.",
    )
    .optional(),
};

interface ListPlan<Entry, Code extends string> {
  guards?: Guards<Code>;
  /** Pages follow `seq`, never a clock: Workers' clocks disagree. */
  table: SQLiteTable & { seq: SQLiteColumn; id: SQLiteColumn };
  entry: SQL<Entry>;
  /** The rows that this caller may know of. A cursor must name one of them. */
  visible?: SQL;
  filters?: (SQL | undefined)[];
  oldestFirst?: boolean;
  /** The id after which the first page starts. */
  after?: SQL;
}

type PageValues = { pageLimit: number; pageCursor: string | undefined };

/** A page of a table's rows. The cursor is the last row's id: `seq` would reveal the volume. */
export function defineList<
  const R extends Route,
  Input extends z.ZodObject<typeof pageFields>,
  Output extends z.ZodType,
  V extends Values,
  Code extends string = never,
>(
  declaration: Declaration<R, Input, Output, Code> & {
    values(input: z.output<Input>, circumstances: Circumstances): V;
    plan(v: Placeholders<V>): ListPlan<z.output<Output>, NoInfer<Code> | "VALIDATION_FAILED">;
  },
): Operation<R, Input, Output, "list"> {
  const readRows = planReader<PageValues>((v) =>
    pageOf(declaration.plan(v as Placeholders<V> & typeof v), v),
  );
  return {
    ...declaration,
    ...parseRoute(declaration.route),
    kind: "list",
    status: 200,
    async run(call, context) {
      const { limit, cursor } = call.input;
      const values = { ...declaration.values(call.input, call), pageCursor: cursor };
      // One row more than the page tells whether there is another page.
      const rows = await readRows(context, call.caller, { ...values, pageLimit: limit + 1 });
      const last = rows.length > limit ? rows[limit - 1] : undefined;
      return {
        data: `[${rows.slice(0, limit).join()}]`,
        meta: { next_cursor: last ? JSON.parse(last).id : null },
      };
    },
  };
}

const unknownCursor = validationFailed([
  finding(
    "cursor",
    "invalid_cursor",
    "'cursor' names no entry of this list. Pass meta.next_cursor unchanged, or leave it out to start again.",
  ),
]);

function pageOf(plan: ListPlan<unknown, string>, v: Placeholders<PageValues>): ReadPlan {
  const { table, visible, guards = [], filters = [] } = plan;
  const [order, beyond] = plan.oldestFirst ? [asc, gt] : [desc, lt];
  const start = v.pageCursor ?? plan.after;
  const startSeq = start && lookUp(table.seq, eq(table.id, start));

  const page = db
    .select({ json: plan.entry.as("json") })
    .from(table)
    .where(and(visible, ...filters, startSeq && beyond(table.seq, startSeq)))
    .orderBy(order(table.seq))
    // Drizzle takes any SQL here, though its types do not say so.
    .limit(v.pageLimit as never);
  const cursorGuard =
    v.pageCursor && mustExist(table, and(eq(table.id, v.pageCursor), visible), unknownCursor);
  return { guards: [...guards, cursorGuard], result: page };
}
