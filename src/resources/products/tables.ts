import { sql } from "drizzle-orm";
import { check, index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { isBeyondAscii } from "#core";

export const products = sqliteTable(
  "products",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    sku: text().notNull(),
    /** Null on a product from before the column, until `foldOldProducts` finds that it needs one. */
    foldedSku: text("folded_sku"),
    name: text().notNull(),
    searchName: text("search_name").notNull(),
    description: text(),
    price: integer().notNull(),
    currency: text().notNull(),
    stock: integer().notNull(),
    active: integer({ mode: "boolean" }).notNull().default(true),
    createdAt: text("created_at").notNull(),
    updatedAt: text("updated_at").notNull(),
  },
  (table) => [
    uniqueIndex("products_by_sku").on(sql`lower(${table.sku})`),
    index("products_by_folded_sku").on(table.foldedSku).where(sql`folded_sku is not null`),
    index("products_to_fold")
      .on(table.foldedSku)
      .where(sql`folded_sku is null and ${isBeyondAscii("(sku || name)")}`),
    index("products_by_active").on(table.active),
    check("stock_is_not_negative", sql`stock >= 0`),
  ],
);

/**
 * The names again, 256 products to a row, for `name-index.ts`. Triggers on `products` keep it right:
 * they are in the migration `product_name_blocks`.
 */
export const productNameBlocks = sqliteTable("product_name_blocks", {
  /** The lowest `seq` that belongs in the block. */
  firstSeq: integer("first_seq").primaryKey(),
  /** `<seq> <active> <search_name>` for each product, in any order, between line breaks. */
  lines: text().notNull(),
});
