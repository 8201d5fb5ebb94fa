import { isSQLWrapper, type SQL, sql } from "drizzle-orm";
import type * as z from "zod";
import { conform } from "../conform.ts";
import { claimed, type Write } from "../idempotency/statements.ts";
import { db, type JsonQuery, newIdInSql } from "../sql/select.ts";
import { events } from "./tables.ts";

type TypeName = `${string}.${string}`;

interface Audience {
  /** What a key needs to see its account's. The default is the resource's `:read` scope. */
  scope?: string;
  /** What a key needs to see every account's. `admin` always does. */
  allAccountsScope?: string;
}

export interface EventType<Type extends TypeName = TypeName, Schema extends z.ZodType = z.ZodType>
  extends Audience {
  type: Type;
  schema: Schema;
  /**
   * A write that records the event. A query is read where it stands among the writes. The event
   * belongs to `accountId`, or else to the record's `account_id`, or else to the caller's account.
   */
  record(
    data: z.output<Schema> | JsonQuery<z.output<Schema>>,
    options?: { accountId?: string | SQL },
  ): Write;
  install(): void;
}

/** The record is the event's member that the type begins with: `booking` in "booking.created". */
export const memberOf = (type: string): string => type.slice(0, type.indexOf("."));

export function defineEvent<const Type extends TypeName, Schema extends z.ZodType>(
  type: Type,
  schema: Schema,
  audience: Audience = {},
): EventType<Type, Schema> {
  if (["id", "type", "created_at", ""].includes(memberOf(type))) {
    throw new Error(`The event ${type} must be named after its record, such as booking.created`);
  }
  let isInstalled = false;
  return {
    ...audience,
    type,
    schema,
    install() {
      isInstalled = true;
    },
    record(data, { accountId } = {}) {
      if (!isInstalled) throw new Error(`${type} is not among the events of a resource`);
      const json = isSQLWrapper(data)
        ? sql`${data}`
        : sql`(select ${JSON.stringify(conform(schema, data))} as json)`;
      const owner = isSQLWrapper(data) ? null : (Object(data).account_id ?? null);
      const account = sql`coalesce(${accountId ?? owner}, json ->> 'account_id', ${claimed.accountId})`;
      // The columns in the table's order.
      const row = sql`select null, ${newIdInSql("evt")}, ${account}, ${type}, json, ${claimed.now} from ${json}`;
      return Object.assign(db.insert(events).select(row), { signal: "event" as const });
    },
  };
}
