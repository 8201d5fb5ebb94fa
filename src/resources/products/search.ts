import { type SQL, sql } from "drizzle-orm";
import { products } from "./tables.ts";

/**
 * SQLite's lower() knows only ASCII, so names are folded here. Going down and then up joins ß with
 * SS and ı with I. Accents go too, since capitals often drop them (ΚΑΦΕΣ, καφές).
 */
export const foldForSearch = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .toUpperCase()
    .normalize("NFC");

export const searchWords = (query: string): string[] => [
  ...new Set(foldForSearch(query).match(/\S+/g)),
];

/** Not LIKE: D1 stops its patterns at 50 bytes, and % and _ would be wildcards. */
export const nameHasAll = (words: SQL<string[]>): SQL =>
  sql`not exists (select 1 from json_each(${words}) where instr(${products.searchName}, value) = 0)`;
