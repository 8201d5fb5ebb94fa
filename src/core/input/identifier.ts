import { type SQL, sql } from "drizzle-orm";

/** Zero-width spaces, soft hyphens, direction marks and the like, which come along in a paste. */
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

/** The form in which an identifier is stored and shown. */
export const cleanIdentifier = (text: string): string =>
  text.replace(INVISIBLE, "").normalize("NFC").trim();

/** The form in which identifiers are compared: ＰＯ－１ is PO-1. It leaves ASCII as it is. */
export const foldIdentifier = (text: string): string =>
  cleanIdentifier(text.normalize("NFKC")).replaceAll("\u2010", "-");

/** For a partial index, which only serves a query that has these very words. */
export const isBeyondAscii = (columns: string): SQL => sql.raw(`${columns} glob '*[^ -~]*'`);
