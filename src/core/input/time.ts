import { cleanIdentifier } from "./identifier.ts";

/** Later years have five digits, and would sort before today. */
const END_OF_9999 = Date.parse("9999-12-31T23:59:59.999Z");

const MONTHS =
  "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(
    " ",
  );

/** As HTTP writes it, "Thu, 01 Jul 2027 ", or as JavaScript does, "Thu Jul 01 2027 ". */
const DATE_IN_WORDS = /^(?:[A-Z]+,? )?(\d\d? [A-Z]{3,}|[A-Z]{3,} \d\d?),? (\d{4}),? /;

function toIsoDate(_: string, dayAndMonth: string, year: string): string {
  const [day, name = ""] = dayAndMonth.split(" ").sort();
  const month = MONTHS.findIndex((candidate) => candidate.startsWith(name)) + 1;
  return `${year}-${[month, day].map((part) => `${part}`.padStart(2, "0")).join("-")}T`;
}

/** The time in UTC with milliseconds, or undefined unless the text names exactly one moment. */
export function parseTime(text: string): string | undefined {
  const iso = cleanIdentifier(text)
    .toUpperCase()
    .replace(/\s+/g, " ")
    .replace(DATE_IN_WORDS, toIsoDate)
    .replace(/(?<=\d[T ])(?=\d:)/, "0")
    // After an offset, a zone's name adds nothing: +0200 CEST.
    .replace(/(?<=[+-]\d\d:?\d\d) (?:[A-Z]{3,5}|\([^()]*\))$/, "")
    // Alone, only these names are certain: IST and CST each name three zones.
    .replace(/ ?(?:UTC|GMT|Z)$/, "Z")
    .replace(/ ?(?:UTC|GMT)?(?=[+-][\d:]+$)/, "")
    .replace(/(?<=[.,]\d{9})\d+/, "");
  try {
    const { epochMilliseconds } = iso.endsWith("]")
      ? Temporal.ZonedDateTime.from(iso, { disambiguation: "reject" })
      : Temporal.Instant.from(iso);
    return new Date(Math.min(epochMilliseconds, END_OF_9999)).toISOString();
  } catch {
    return undefined;
  }
}
