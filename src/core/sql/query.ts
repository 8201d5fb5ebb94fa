import type { SQLWrapper } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import { compile, jsonOf, runBatch, type Values } from "./batch.ts";
import { type Placeholders, prepared } from "./prepared.ts";
import type { JsonQuery } from "./select.ts";

/** For housekeeping, which needs no idempotency key: any `writes`, then any `rows`, in one trip. */
export function defineQuery<V extends Values, Row>(
  build: (v: Placeholders<V>) => { writes?: SQLWrapper[]; rows?: JsonQuery<Row> },
): (runtime: Runtime, values: V) => Promise<Row[]> {
  const statementsFor = prepared(
    (v: Placeholders<V>) => {
      const { writes = [], rows } = build(v);
      return (rows ? [...writes, rows] : writes).map(compile);
    },
    (statements) => statements,
  );
  return async (runtime, values) => {
    const results = await runBatch(runtime, statementsFor(values), values);
    return jsonOf(results.at(-1)).map((row) => JSON.parse(row));
  };
}
