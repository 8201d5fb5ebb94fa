import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { accounts, apiKeys, isBeyondAscii } from "#core";
import { STATUSES } from "./lifecycle.ts";
import type { Order, Payment } from "./schemas.ts";

export const orders = sqliteTable(
  "orders",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    accountId: text("account_id")
      .notNull()
      .references(() => accounts.id),
    /** The key whose budget paid, and gets it back on a cancellation. */
    apiKeyId: text("api_key_id")
      .notNull()
      .references(() => apiKeys.id),
    status: text({ enum: STATUSES }).notNull(),
    /** Frozen at purchase and only ever read whole, so one column serves better than a table. */
    items: text({ mode: "json" }).$type<Order["items"]>().notNull(),
    quantity: integer().notNull(),
    total: integer().notNull(),
    currency: text().notNull(),
    /** Written by the payment provider, if there is one. */
    payment: text({ mode: "json" }).$type<Payment>(),
    customer: text({ mode: "json" }).$type<Order["customer"]>(),
    reference: text(),
    /** What references are compared by: see reference.ts. */
    foldedReference: text("folded_reference"),
    trackingNumber: text("tracking_number"),
    createdAt: text("created_at").notNull(),
    updatedAt: text("updated_at").notNull(),
  },
  // SQLite ends every index with `seq`, so each of these also gives a list its order.
  (table) => [
    index("orders_by_account").on(table.accountId),
    index("orders_by_status").on(table.status),
    index("orders_by_account_and_status").on(table.accountId, table.status),
    uniqueIndex("orders_by_reference")
      .on(table.reference, table.accountId)
      .where(sql`reference is not null`),
    index("orders_by_folded_reference")
      .on(table.foldedReference, table.accountId)
      .where(isBeyondAscii("reference")),
  ],
);

export type OrderRow = typeof orders.$inferSelect;
