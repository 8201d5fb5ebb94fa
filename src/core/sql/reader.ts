// A handler's reads. D1 has no transactions, so each read leaves a guard that fails if the same
// query would now give other rows. A batch that passes them all acts as if nothing came between.
import type { Query } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import type { Row } from "./batch.ts";
import { type CompiledGuard, runGuarded } from "./guard.ts";
import { Rerun } from "./rerun.ts";

/** A Drizzle select. */
export interface Select<Result = unknown> {
  readonly _: { readonly result: Result[] };
  prepare(): { getQuery(): Query; mapAllResult(rows: unknown): unknown };
}

export type Read = <Result>(query: Select<Result>) => Promise<Result[]>;

const MAX_ROWS = 10_000;
/** What is read goes back in the commit, where D1 takes 2 MB for one value. */
const MAX_CHARACTERS = 500_000;
const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

/** The pause is random, so that writers who collided do not meet again. */
const pause: Rerun["prepare"] = (_, runs) => {
  const longest = Math.min(FIRST_PAUSE_MS * 2 ** (runs - 1), LONGEST_PAUSE_MS);
  return scheduler.wait(longest * (0.25 + Math.random()));
};

export class Reader {
  /** One for each read so far. */
  readonly guards: CompiledGuard[] = [];
  readonly #trips: Promise<unknown>[] = [];
  readonly #runtime: Runtime;
  readonly #access: CompiledGuard[];
  #gathering?: { queries: Query[]; results: Promise<Row[][]> };
  #reads: Promise<unknown>[] = [];

  /** Every trip checks the `access` guards too. */
  constructor(runtime: Runtime, access: CompiledGuard[]) {
    this.#runtime = runtime;
    this.#access = access;
  }

  /** Whether all of the rows came from one moment, at which access was checked. */
  get madeOneTrip(): boolean {
    return this.#trips.length === 1;
  }

  readonly read: Read = (select) => {
    const rows = this.#read(select);
    this.#reads.push(rows);
    rows.catch(() => {});
    return rows;
  };

  /** Runs a handler. A read that failed fails it too, even if it caught that or never waited. */
  async run<Outcome>(handler: (read: Read) => Outcome | Promise<Outcome>): Promise<Outcome> {
    try {
      return await handler(this.read);
    } finally {
      await Promise.all(this.#reads);
    }
  }

  async #read<Result>(select: Select<Result>): Promise<Result[]> {
    const { source, params, columns, decode } = openSelect(select);
    const snapshot = concat(columns.map((column) => `quote(${column})`));
    // The guard runs this very query, so that rows with no `orderBy` come in the same order.
    const query = `${source} select *, ${snapshot} as snapshot from selected limit ${MAX_ROWS + 1}`;
    const rows = await this.#send({ sql: query, params });
    const table = /from "(\w+)"/.exec(source)?.[1] ?? "values";

    const seen = rows.map((row) => row.snapshot).join(";");
    if (rows.length > MAX_ROWS || seen.length > MAX_CHARACTERS) {
      throw new Error(
        `A read of ${table} is over ${MAX_ROWS} rows or ${MAX_CHARACTERS} characters, too large to check. Select less, or count in SQL`,
      );
    }
    const now = `(select coalesce(group_concat(snapshot, ';'), '') from (${query}))`;
    this.guards.push({
      query: { sql: `select 1 as json where ${now} is not ?`, params: [...params, seen] },
      explain: () =>
        new Rerun(
          pause,
          `A read of ${table} changed during every run: its rows are busy, or it uses random() or the clock`,
        ),
    });
    return decode(rows);
  }

  /** Reads that start together share a trip. */
  async #send(query: Query): Promise<Row[]> {
    if (!this.#gathering) {
      const queries: Query[] = [];
      const results = Promise.resolve().then(() => {
        this.#gathering = undefined;
        return runGuarded(this.#runtime, this.#access, queries);
      });
      this.#gathering = { queries, results };
      this.#trips.push(results);
    }
    const { queries, results } = this.#gathering;
    const index = queries.push(query) - 1;
    return (await results)[index] ?? [];
  }
}

export interface OpenSelect<Result> {
  /** Defines `selected`, whose `columns` have names of their own even in a join. */
  source: string;
  params: unknown[];
  columns: string[];
  /** Drizzle's own mapping, which turns stored values into booleans, dates and JSON. */
  decode(rows: Row[]): Result[];
}

export function openSelect<Result>(select: Select<Result>): OpenSelect<Result> {
  const statement = select.prepare();
  const { sql, params } = statement.getQuery();
  if (!/^(select|with) /.test(sql)) throw new Error("read takes a select. Return writes in writes");
  const columns = Array.from(Reflect.get(statement, "fields"), (_, index) => `c${index}`);
  return {
    source: `with selected(${columns.join()}) as (${sql})`,
    params,
    columns,
    decode: (rows) =>
      statement.mapAllResult(rows.map((row) => columns.map((name) => row[name]))) as Result[],
  };
}

/** In halves, because D1 limits both a function's arguments and an expression's depth. */
function concat(parts: string[]): string {
  if (parts.length < 2) return String(parts[0]);
  const half = parts.length >> 1;
  return `(${concat(parts.slice(0, half))}||','||${concat(parts.slice(half))})`;
}
