import { and, type Column, eq, getTableColumns, type Query, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import * as z from "zod";
import { conform } from "../conform.ts";
import type { Runtime } from "../context.ts";
import { integer } from "../input/fields.ts";
import { onlyMembers } from "../only-members.ts";
import { validationFailed } from "../problems/catalogue.ts";
import { finding } from "../problems/problem.ts";
import { compile, type Row, type Values } from "../sql/batch.ts";
import {
  type CompiledGuard,
  compileGuards,
  type Guards,
  mustExist,
  runGuarded,
} from "../sql/guard.ts";
import { isAfter, orderOf, sortKeyOf } from "../sql/keyset.ts";
import { type Placeholders, placeholder, prepared } from "../sql/prepared.ts";
import { openSelect, type Read, type Select } from "../sql/reader.ts";
import { db } from "../sql/select.ts";
import { CURSOR_PREFIX, openCursor, sealCursor } from "./cursor.ts";
import {
  type Access,
  type Auth,
  accessOf,
  type Call,
  type Declaration,
  declare,
  type Operation,
  type Route,
} from "./operation.ts";
import { type HandlerOrPlan, runReadHandler } from "./read.ts";

const MAX_CURSOR_LENGTH = 8000;

/** Spread these into a list's input. */
export const pageFields = {
  limit: integer("Entries per page (default 20)", { min: 1, max: 100, example: 20 }).default(20),
  cursor: z
    .string()
    .trim()
    .max(MAX_CURSOR_LENGTH)
    .describe(
      `The previous page's meta.next_cursor, unchanged (up to ${MAX_CURSOR_LENGTH} characters). Leave out for the first page.`,
    )
    .optional(),
};

type Listable = SQLiteTable & { seq: SQLiteColumn; id: SQLiteColumn };

type ListPlan<Entry, Code extends string, Table extends Listable = Listable> = Rows<Code, Table> &
  (
    | {
        /** Makes an entry of a row, in TypeScript or in SQL. */
        entry: ((row: Table["$inferSelect"]) => Entry) | SQL<Entry>;
      }
    // A row that has the members of `output` is its own entry.
    | { entry?: never; table: { $inferSelect: Entry } }
  );

interface Rows<Code extends string, Table extends Listable> {
  guards?: Guards<Code>;
  table: Table;
  /** The rows that this caller may know of. */
  visible?: SQL;
  filters?: (SQL | undefined)[];
  /** The default is newest first. Ties follow `seq`, never a clock: Workers' clocks disagree. */
  orderBy?: Column | SQL | (Column | SQL)[];
  oldestFirst?: boolean;
  /** The id after which the first page starts. */
  after?: SQL | string;
}

const OF_A_LIST = [
  "guards",
  "table",
  "entry",
  "visible",
  "filters",
  "orderBy",
  "oldestFirst",
  "after",
];

/** A cursor is a sealed place in the order, or the id of a row that is still there. */
type Start = { pageSealed?: true; pageId?: string };

/** What a list's `lookAhead` knows of the page that is about to be read. */
export interface PageAhead {
  /** How many rows it will ask for. */
  size: number;
  /** The `seq` of the row after which it starts. Undefined on the first page. */
  afterSeq: SQL | undefined;
  /** One trip, behind the list's guards. The rows may have changed by the time of the page. */
  query<Found>(select: Select<Found>): Promise<Found[]>;
}

interface PageStatements {
  guards: CompiledGuard[];
  page: Query;
  afterSeq: SQL | undefined;
  /** Tells this order from any other. */
  order: string;
  decode(rows: Row[]): { id: unknown; place: unknown[]; entry: unknown }[];
}

type AnyPlan = ListPlan<unknown, string>;
type AnyForm = HandlerOrPlan<never, never, Values, AnyPlan, AnyPlan>;

export function defineList<
  const R extends Route,
  Input extends z.ZodObject<typeof pageFields>,
  Output extends z.ZodType,
  V extends Values,
  Table extends Listable,
  Code extends string = never,
  A extends Auth = "key",
>(
  declaration: Declaration<R, Input, Output, Code> &
    Access<A> & {
      /** For a feed, which must fail once its cursor's row is gone, since others may be too. */
      pagesById?: boolean;
      /** For a plan that needs an index of your own: replaces values before the page is read. */
      lookAhead?(values: NoInfer<V>, page: PageAhead): Promise<Partial<NoInfer<V>> | undefined>;
    } & HandlerOrPlan<
      z.output<Input>,
      NoInfer<A>,
      V,
      ListPlan<z.output<Output>, NoInfer<Code> | "VALIDATION_FAILED", Table>,
      ListPlan<z.output<Output>, NoInfer<Code> | "VALIDATION_FAILED", Table>
    >,
): Operation<R, Input, Output, "list"> {
  const prepare = preparerOf(declaration as unknown as AnyForm);
  const declared = declare(declaration);
  return {
    ...declared,
    kind: "list",
    status: 200,
    async run(call, context) {
      const { limit, cursor } = call.input;
      const sealed = cursor?.startsWith(CURSOR_PREFIX) ? cursor : undefined;
      const start: Start = sealed ? { pageSealed: true } : { pageId: cursor?.toLowerCase() };
      const { guards, page, afterSeq, order, decode, values } = await prepare(call, start, context);

      const parents = declared.pathFields.map((field) => Reflect.get(call.input, field));
      const list = [declaration.id, call.caller?.accountId, ...parents, order].join();
      const place = sealed ? await openCursor(sealed, list, context) : [];
      if (!place) throw unknownCursor;

      // One row more than the page tells whether there is another page.
      const size = limit + 1;
      const fetchRows = async (statement: Query, replaced?: Values): Promise<Row[]> => {
        const [rows = []] = await runGuarded(context, [...accessOf(call), ...guards], [statement], {
          ...values,
          ...replaced,
          ...start,
          ...Object.fromEntries(place.map((value, index) => [`page.${index}`, value])),
          "page.limit": size,
        });
        return rows;
      };
      const query: PageAhead["query"] = async (select) => {
        const opened = openSelect(select);
        return opened.decode(await fetchRows(allRowsOf(opened)));
      };

      const replaced = await declaration.lookAhead?.(values as V, { size, afterSeq, query });
      const found = await fetchRows(page, replaced);
      const rows = decode(found.slice(0, limit));
      const last = found.length > limit ? rows.at(-1) : undefined;
      let next = last ? String(last.id) : null;
      if (last && !declaration.pagesById) {
        const sealedPlace = await sealCursor(last.place, list, context);
        // A list that is sorted on long text can have a place that no URL would carry.
        if (sealedPlace.length <= MAX_CURSOR_LENGTH) next = sealedPlace;
      }
      return {
        data: JSON.stringify(rows.map(({ entry }) => conform(declaration.output, entry))),
        meta: { next_cursor: next },
      };
    },
  };
}

function preparerOf(
  form: AnyForm,
): (
  call: Call<unknown>,
  start: Start,
  runtime: Runtime,
) => Promise<PageStatements & { values?: Values }> {
  if (form.handler) {
    return async (call, start, runtime) => {
      const handler = (read: Read) => form.handler({ ...call, read } as never);
      const { outcome, reader } = await runReadHandler(handler, accessOf(call), runtime);
      const statements = pageStatements(outcome, start);
      return { ...statements, guards: [...reader.guards, ...statements.guards] };
    };
  }

  const statementsFor = prepared(
    ({ pageSealed, pageId, ...v }: Placeholders<Values>) =>
      pageStatements(form.plan(v), { pageSealed, pageId }),
    ({ guards, page }) => [page, ...guards.map(({ query }) => query)],
  );
  return async (call, start) => {
    const values = form.values(call.input as never, call as never);
    return { ...statementsFor({ ...values, ...start }), values };
  };
}

const allRowsOf = ({ source, params }: { source: string; params: unknown[] }): Query => ({
  sql: `${source} select * from selected`,
  params,
});

const unknownCursor = validationFailed([
  finding(
    "cursor",
    "invalid_cursor",
    "'cursor' names no entry of this list. Pass meta.next_cursor unchanged, or leave it out to start again.",
  ),
]);

function pageStatements(plan: AnyPlan, start: Record<string, unknown>): PageStatements {
  const { table, visible, guards = [], filters = [] } = onlyMembers(plan, OF_A_LIST);
  const { entry = (row: unknown) => row } = plan;
  const sorted = [plan.orderBy ?? []].flat().map(sortKeyOf);
  const descending = sorted.at(-1)?.descending ?? !plan.oldestFirst;
  const keys = [...sorted, { expression: table.seq, descending }];
  const places = keys.map(({ expression }) => sql`${expression}`);

  const cursorId = start.pageId ? placeholder("pageId") : undefined;
  const startId = cursorId ?? plan.after;
  const placeOfId = (value: SQL): SQL =>
    sql`${db.select({ value }).from(table).where(eq(table.id, startId))}`;
  const place = start.pageSealed
    ? keys.map((_, index) => placeholder(`page.${index}`))
    : startId
      ? places.map(placeOfId)
      : [];

  const { source, params, decode } = openSelect(
    db
      .select({
        id: table.id,
        place: { ...(places as object) },
        // Nested, so that Drizzle leaves the table's name on the columns in it.
        row: typeof entry === "function" ? getTableColumns(table) : sql`(${entry})`,
      })
      .from(table)
      .where(and(visible, ...filters, isAfter(keys, place)))
      .orderBy(...orderOf(keys))
      // Drizzle takes any SQL here, though its types do not say so.
      .limit(placeholder("page.limit") as never),
  );
  const cursorGuard =
    cursorId && mustExist(table, and(eq(table.id, cursorId), visible), unknownCursor);
  return {
    guards: compileGuards([...guards, cursorGuard]),
    page: allRowsOf({ source, params }),
    afterSeq: place.at(-1),
    order: compile(sql.join(orderOf(keys))).sql,
    decode: (rows) =>
      decode(rows).map(({ id, place, row }) => ({
        id,
        place: Object.values(place),
        entry: typeof entry === "function" ? entry(row as never) : JSON.parse(String(row)),
      })),
  };
}
