import { notExists, type SQL } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { type Fault, Problem } from "../problems/problem.ts";
import { Rerun } from "./rerun.ts";
import { type JsonQuery, oneRow, selectJson } from "./select.ts";

/** A business rule: a query for the rows that break it, and the problem that they make. */
export interface Guard<Code extends string = string> {
  offenders: JsonQuery;
  explain(rows: string[]): Problem<Code> | Rerun;
}

/** A rule that does not apply to a call is left undefined. */
export type Guards<Code extends string = string> = (Guard<Code> | undefined)[];

export function guard<Row, Code extends string>(
  offenders: JsonQuery<Row>,
  explain: (first: Row, all: Row[]) => Problem<Code>,
): Guard<Code> {
  return {
    offenders,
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

/** The first broken rule gives the code, and every broken rule adds its faults. A rerun comes first. */
export function problemOf(guards: Guard[], offenders: string[][]): Problem | Rerun | undefined {
  const objections = guards.flatMap(({ explain }, index) => {
    const rows = offenders[index];
    return rows?.length ? [explain(rows)] : [];
  });
  const rerun = objections.find((objection) => objection instanceof Rerun);
  if (rerun) return rerun;

  const problems = objections as Problem[];
  const [first, second] = problems;
  if (!first || !second) return first;
  return new Problem(first.type, { ...first.facts, errors: problems.flatMap(faultsOf) });
}

/** A rule that blames no field still needs an entry, or another rule would hide it. */
const faultsOf = ({ type, facts }: Problem): Fault[] =>
  facts.errors ?? [{ field: "request", code: type.code.toLowerCase(), message: facts.detail }];
