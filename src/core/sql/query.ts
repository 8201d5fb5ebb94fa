import type { Query, SQLWrapper } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import { compile, type Placeholders, prepared, runBatch, type Values } from "./batch.ts";
import type { JsonQuery } from "./select.ts";

/** For work outside an operation's plan: any `writes`, then `rows`, in one round trip. */
export function defineQuery<V extends Values, Row>(
  build: (v: Placeholders<V>) => { writes?: SQLWrapper[]; rows: JsonQuery<Row> },
): (runtime: Runtime, values: V) => Promise<Row[]> {
  const statementsFor = prepared<V, Query[]>((v) => {
    const { writes = [], rows } = build(v);
    return [...writes, rows].map(compile);
  });
  return async (runtime, values) => {
    const answers = await runBatch(runtime, statementsFor(values), values);
    return (answers.at(-1) ?? []).map((row) => JSON.parse(row));
  };
}
