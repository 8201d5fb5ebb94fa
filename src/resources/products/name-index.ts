// Keeps a search by name from reading every product. SQLite picks the blocks of names that hold all
// the words somewhere, and the names that hold them all are picked here, since D1 would count each
// name as a row read. FTS5 would break `d1 export`, and trigrams take dozens of writes a product.

import { and, desc, inArray, lt, type SQL, sql } from "drizzle-orm";
import { db, type PageAhead } from "#core";
import { productNameBlocks as blocks, products } from "./tables.ts";

/** A common word fills its page from the first few blocks. Later trips fetch more, within memory. */
const BLOCKS_PER_TRIP = { first: 4, growth: 8, most: 128 };
/** More words would hardly narrow the blocks further, and SQLite limits an expression's depth. */
const WORDS_IN_SQL = 16;
const NO_BOUND = Number.MAX_SAFE_INTEGER;

/** The `seq` of the newest matches, as many as a page asks for, or all if there are fewer. */
export interface Shortlist {
  seqs: number[];
  size: number;
  /** Products below this `seq` were not looked at. */
  stoppedAt: number;
}

export const EMPTY_SHORTLIST: Shortlist = { seqs: [], size: 0, stoppedAt: 0 };

export async function shortlistByName(
  words: string[],
  onlyActive: boolean,
  { size, afterSeq, query }: PageAhead,
): Promise<Shortlist> {
  // A long word is the likeliest to be absent, which ends the test early.
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const hasWords = longestFirst
    .slice(0, WORDS_IN_SQL)
    .map((word) => sql`instr(${blocks.lines}, ${word})`);

  const seqs: number[] = [];
  let below: SQL | number = afterSeq ?? NO_BOUND;
  for (let limit = BLOCKS_PER_TRIP.first; ;) {
    const found: { firstSeq: number; lines: string; below: number }[] = await query(
      db
        .select({ firstSeq: blocks.firstSeq, lines: blocks.lines, below: sql<number>`${below}` })
        .from(blocks)
        .where(and(lt(blocks.firstSeq, below), ...hasWords))
        .orderBy(desc(blocks.firstSeq))
        .limit(limit),
    );
    for (const block of found) {
      for (const seq of matchesIn(block.lines, longestFirst, onlyActive)) {
        if (seq < block.below) seqs.push(seq);
        if (seqs.length === size) return { seqs, size, stoppedAt: seq };
      }
      below = block.firstSeq;
    }
    if (found.length < limit) return { seqs, size, stoppedAt: 0 };
    limit = Math.min(limit * BLOCKS_PER_TRIP.growth, BLOCKS_PER_TRIP.most);
  }
}

/** Newest first. */
function matchesIn(lines: string, words: string[], onlyActive: boolean): number[] {
  const seqs = new Set<number>();
  for (const line of lines.split("\n")) {
    const activeAt = line.indexOf(" ") + 1;
    if (onlyActive && line[activeAt] !== "1") continue;
    if (words.every((word) => line.includes(word, activeAt + 2)))
      seqs.add(Number.parseInt(line, 10));
  }
  return [...seqs].sort((a, b) => b - a);
}

/**
 * Checks the shortlist against the products as they are now. If one has dropped out, the page would
 * look like the last, so it is filled up by a plain walk from where the shortlist stopped.
 */
export function firstMatches(shortlist: SQL<Shortlist>, matches: SQL | undefined): SQL {
  const size = sql`${shortlist} ->> 'size'`;
  const matching = (where: SQL) =>
    sql`select seq from ${products} where ${and(where, matches)} order by seq desc limit ${size}`;
  const listed = inArray(products.seq, sql`(select value from json_each(${shortlist}, '$.seqs'))`);
  const rest = lt(products.seq, sql`${shortlist} ->> 'stoppedAt'`);
  return sql`${products.seq} in (
    select seq from (${matching(listed)}) union all select seq from (${matching(rest)}) limit ${size}
  )`;
}
