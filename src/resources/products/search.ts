// How products are found by name and by SKU. SQLite's lower() knows only ASCII, so both are folded
// here. Going down and then up joins ß with SS and ı with I.

import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { deburr } from "es-toolkit/string";
import { cleanIdentifier, db, defineBackfill, foldIdentifier, isBeyondAscii } from "#core";
import { products } from "./tables.ts";

const SINGLE_QUOTES = /[\u2018-\u201B\u02BB\u02BC\u2032]/g;
const DOUBLE_QUOTES = /[\u201C-\u201F]/g;
const DASHES_AND_MINUS = /[\p{Dash_Punctuation}\u2212]/gu;

/** As someone would type it on a plain keyboard: no accents, ł as l, straight quotes and dashes. */
export const foldForSearch = (text: string): string =>
  deburr(cleanIdentifier(text).normalize("NFKD").toLowerCase())
    .replace(SINGLE_QUOTES, "'")
    .replace(DOUBLE_QUOTES, '"')
    .replace(DASHES_AND_MINUS, "-")
    .toUpperCase()
    .normalize("NFC");

export const searchWords = (query: string): string[] => [
  ...new Set(foldForSearch(query).match(/\S+/g)),
];

/** Not LIKE: D1 stops its patterns at 50 bytes, and % and _ would be wildcards. */
export const nameHasAll = (words: SQL<string[]>): SQL =>
  sql`not exists (select 1 from json_each(${words}) where instr(${products.searchName}, value) = 0)`;

/** Accents stay, because KÄSE-1 and KASE-1 may be two products. İ lowers to i and a dot. */
export const foldSku = (sku: string): string =>
  foldIdentifier(
    foldIdentifier(sku).toLowerCase().toUpperCase().toLowerCase().replaceAll("i\u0307", "i"),
  );

/** An old SKU in ASCII has no folded form, and needs none. */
export function hasSku(folded: SQL): SQL {
  const matching = (condition: SQL) =>
    db.select({ seq: products.seq }).from(products).where(condition);
  const inAscii = matching(eq(sql`lower(${products.sku})`, folded));
  return inArray(products.seq, inAscii.unionAll(matching(eq(products.foldedSku, folded))));
}

export const foldOldProducts = defineBackfill({
  table: products,
  isPending: and(isNull(products.foldedSku), isBeyondAscii("(sku || name)")),
  from: { sku: products.sku, name: products.name },
  to: { foldedSku: ({ sku }) => foldSku(sku), searchName: ({ name }) => foldForSearch(name) },
});
