import { fillPlaceholders, type Query, type SQLWrapper } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import { callStorage } from "../storage.ts";
import { COMPUTED, dialect } from "./dialect.ts";

/** The values of one call's placeholders. An object or a list is bound as JSON text. */
export type Values = Record<string, unknown>;

export type Row = Record<string, unknown>;

export const MAX_PARAMS = 100;

export const compile = (statement: SQLWrapper): Query => dialect.sqlToQuery(statement.getSQL());

/** The rows of a `selectJson` query, as text. */
export const jsonOf = (rows: Row[] = []): string[] => rows.map((row) => String(row.json));

/** One round trip and one transaction. Returns each statement's rows. */
export const runBatch = async (
  runtime: Runtime,
  statements: Query[],
  values?: Values,
): Promise<Row[][]> => sendBatch(runtime, fillIn(statements, values));

/** The statements as plain data, with values in the place of their placeholders. */
export function fillIn(statements: Query[], values: Values = {}): Query[] {
  const bindable: Values = { [COMPUTED]: null };
  for (const name of Object.keys(values)) bindable[name] = toBindable(name, values[name]);
  return statements.map(({ sql, params }) =>
    withinParamLimit({ sql, params: fillPlaceholders(params, bindable).map(storable) }),
  );
}

export async function sendBatch(runtime: Runtime, queries: Query[]): Promise<Row[][]> {
  const { DB } = runtime.env;
  const bound = queries.map(({ sql, params }) => DB.prepare(sql).bind(...params));
  const results = await callStorage(runtime, () => DB.batch<Row>(bound));
  return results.map((result) => result.results);
}

function toBindable(name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value) || value.constructor === Object) return JSON.stringify(value);
  throw new Error(
    `The value ${name} is a ${value.constructor?.name}. Give a plan text, numbers, booleans or plain JSON`,
  );
}

/** D1 would store NaN as null, and its error for the others quotes them, which no log may. */
function storable(param: unknown): unknown {
  if (param === undefined || (typeof param === "number" && !Number.isFinite(param))) {
    throw new Error(`A statement was given ${param}, which SQL has no value for`);
  }
  if (param instanceof Date) throw new Error("A statement was given a Date. Give it toISOString()");
  return param;
}

const PARAM_OR_QUOTED = /\?|'[^']*'|"[^"]*"/g;

/** D1 takes 100 parameters a statement. More than that travel together, as one JSON list. */
function withinParamLimit({ sql, params }: Query): Query {
  if (params.length <= MAX_PARAMS) return { sql, params };
  const blobs: unknown[] = [];
  const list: unknown[] = [];
  let next = 0;
  const rewritten = sql.replace(PARAM_OR_QUOTED, (token) => {
    if (token !== "?") return token;
    const param = params[next++];
    const isScalar = param === null || ["string", "number", "boolean"].includes(typeof param);
    return isScalar ? `(?1->>${list.push(param) - 1})` : `?${blobs.push(param) + 1}`;
  });
  return { sql: rewritten, params: [JSON.stringify(list), ...blobs] };
}
