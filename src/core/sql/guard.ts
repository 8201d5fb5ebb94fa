import { notExists, type Query, type SQL, type SQLWrapper } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Runtime } from "../context.ts";
import { type FieldError, Problem } from "../problems/problem.ts";
import { compile, jsonOf, type Row, runBatch, type Values } from "./batch.ts";
import { Rerun } from "./rerun.ts";
import { type JsonQuery, oneRow, selectJson } from "./select.ts";

/** A business rule: a query for the rows that break it, and the problem that they make. */
export interface Guard<Code extends string = string> {
  violations: JsonQuery;
  /** For a write that says that it `needsGuard`. */
  name?: string;
  explain(rows: string[]): Problem<Code> | Rerun;
  /** A commit takes this guard in its place, and adds these writes. Both may use `claimed`. */
  inCommit?: { guard: Guard<Code>; writes: SQLWrapper[] };
}

/** A rule that does not apply to a call is left undefined. */
export type Guards<Code extends string = string> = (Guard<Code> | undefined)[];

export function guard<Found, Code extends string>(
  violations: JsonQuery<Found>,
  explain: (first: Found, all: Found[]) => Problem<Code>,
): Guard<Code> {
  return {
    violations,
    explain(json) {
      const rows = json.map((row) => JSON.parse(row));
      return explain(rows[0], rows);
    },
  };
}

export function refuseIf<Code extends string>(condition: SQL, problem: Problem<Code>): Guard<Code> {
  return guard(selectJson({}).from(oneRow).where(condition), () => problem);
}

export function mustExist<Code extends string>(
  table: SQLiteTable,
  where: SQL | undefined,
  problem: Problem<Code>,
): Guard<Code> {
  return refuseIf(notExists(selectJson({}).from(table).where(where)), problem);
}

export function mustNotExist<Code extends string>(
  table: SQLiteTable,
  where: SQL | undefined,
  problem: Problem<Code>,
): Guard<Code> {
  return guard(selectJson({}).from(table).where(where).limit(1), () => problem);
}

export interface CompiledGuard {
  query: Query;
  explain: Guard["explain"];
}

export const compileGuards = (guards: Guards = []): CompiledGuard[] =>
  guards
    .filter((guard) => guard !== undefined)
    .map(({ violations, explain }) => ({ query: compile(violations), explain }));

/** Runs queries in one batch with guards, and returns their rows unless a guard objects. */
export async function runGuarded(
  runtime: Runtime,
  guards: CompiledGuard[],
  queries: Query[],
  values?: Values,
): Promise<Row[][]> {
  const results = await runBatch(
    runtime,
    [...guards.map(({ query }) => query), ...queries],
    values,
  );
  const problem = problemOf(guards, results);
  if (problem) throw problem;
  return results.slice(guards.length);
}

/** The first broken rule gives the code, and every broken rule adds its field errors. A rerun comes first. */
export function problemOf(
  guards: CompiledGuard[],
  violations: Row[][],
): Problem | Rerun | undefined {
  const objections = guards.flatMap(({ explain }, index) => {
    const rows = violations[index];
    return rows?.length ? [explain(jsonOf(rows))] : [];
  });
  const rerun = objections.find((objection) => objection instanceof Rerun);
  if (rerun) return rerun;

  const problems = objections as Problem[];
  const [first, second] = problems;
  if (!first || !second) return first;
  return new Problem(first.type, { ...first.details, errors: problems.flatMap(fieldErrorsOf) });
}

/** A rule that blames no field still needs an entry, or another rule would hide it. */
const fieldErrorsOf = ({ type, details }: Problem): FieldError[] =>
  details.errors ?? [{ field: "request", code: type.code.toLowerCase(), message: details.detail }];
