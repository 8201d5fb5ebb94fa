import { and, eq, gt, type Query, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Signal } from "../context.ts";
import { once } from "../once.ts";
import { compile, type Values } from "../sql/batch.ts";
import { existsOf } from "../sql/exists.ts";
import { type CompiledGuard, compileGuards, type Guards } from "../sql/guard.ts";
import { type Placeholders, placeholder } from "../sql/prepared.ts";
import { db, type JsonQuery, selectJson } from "../sql/select.ts";
import { idempotencyKeys as rows } from "./tables.ts";

/** A Drizzle insert, update or delete. */
export type Write = SQLWrapper & {
  /** Set if it leaves work for the task runner. */
  signal?: Signal;
  /** The `name` of a guard without which it must not commit. */
  needsGuard?: string;
};

/** What does not apply to a call is left undefined. */
export type Writes = (Write | undefined)[];

/** What a commit changes. */
export interface Changes<Code extends string = string> {
  /** In order of precedence. If any is violated, nothing is written. */
  guards?: Guards<Code>;
  writes?: Writes;
}

export interface WritePlan<Data = unknown, Code extends string = string> extends Changes<Code> {
  /** The response's `data`, selected after the writes. */
  result: JsonQuery<Data>;
}

/** One request's use of an idempotency key. Work that no API key does has "" for both ids. */
export type Claim = Omit<typeof rows.$inferSelect, "data"> & { now: string };

export type StoredAnswer = Pick<
  typeof rows.$inferSelect,
  "requestId" | "apiKeyId" | "fingerprint" | "status" | "data"
>;

export interface WriteStatements {
  guards: CompiledGuard[];
  writes: Query[];
  /** Stores the answer under the key, and returns it. */
  store: Query;
  signals: Signal[];
}

// The prefix keeps a claim's values apart from the operation's own.
export const claimValues = (claim: Claim, data?: string): Values =>
  Object.fromEntries(
    Object.entries({ ...claim, data }).map(([name, value]) => [`claim.${name}`, value]),
  );

/** A placeholder for each of those values, which any statement of a commit may use. */
export const claimed = new Proxy({} as Placeholders<Claim & { data: string }>, {
  get: (_, name: string) => placeholder(`claim.${name}`),
});

export const findStoredAnswer = once(() => {
  const { requestId, apiKeyId, fingerprint, status, data } = rows;
  return compile(
    selectJson({ requestId, apiKeyId, fingerprint, status, data })
      .from(rows)
      .where(
        and(
          eq(rows.accountId, claimed.accountId),
          eq(rows.route, claimed.route),
          eq(rows.key, claimed.key),
          gt(rows.expiresAt, claimed.now),
        ),
      ),
  );
});

/** A live row has already aborted the batch, so the only row to replace is one that has expired. */
function storeAnswer(data: SQL): Query {
  const { accountId, route, key, apiKeyId, fingerprint, requestId, status, expiresAt } = claimed;
  const row = { accountId, route, key, apiKeyId, fingerprint, requestId, status, expiresAt, data };
  const { sql: insert, params } = compile(
    db
      .insert(rows)
      .values(row)
      .returning({ json: sql`${rows.data}`.as("json") }),
  );
  return { sql: insert.replace("insert", "replace"), params };
}

const storeGivenData = once(() => storeAnswer(claimed.data));

/** With no `result`, the answer is the `data` that the commit is given. */
export function writeStatements(plan: Changes & { result?: JsonQuery }): WriteStatements {
  const { guards = [] } = plan;
  const writes: Write[] = [
    ...(plan.writes ?? []).filter((write) => write !== undefined),
    ...guards.flatMap((guard) => guard?.inCommit?.writes ?? []),
  ];
  for (const { needsGuard } of writes) {
    if (needsGuard && !guards.some((guard) => guard?.name === needsGuard)) {
      throw new Error(`One of the writes needs ${needsGuard} among the guards`);
    }
  }
  return {
    guards: compileGuards(guards.map((guard) => guard?.inCommit?.guard ?? guard)),
    writes: writes.map(compile),
    store: plan.result ? storeAnswer(sql`${plan.result}`) : storeGivenData(),
    signals: writes.flatMap(({ signal }) => signal ?? []),
  };
}

export const queriesOf = ({ guards, writes, store }: WriteStatements): Query[] => [
  ...guards.map(({ query }) => query),
  ...writes,
  store,
];

const ABORT = "insert into tripwire ";

/** Aborts the batch if any of the queries has a row. */
export function abortIfAny(queries: Query[]): Query {
  const conditions = queries.map(existsOf);
  return {
    sql: `${ABORT}select 1 where ${conditions.map(({ sql }) => sql).join(" or ")}`,
    params: conditions.flatMap(({ params }) => params),
  };
}

/** The same tests as plain reads: each has a row if it would abort the batch. */
export const abortConditionsIn = (batch: Query[]): Query[] =>
  batch
    .filter(({ sql }) => sql.startsWith(ABORT))
    .map(({ sql, params }) => ({ sql: sql.slice(ABORT.length), params }));
