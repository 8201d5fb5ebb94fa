/** Later years have five digits, and would sort before today. */
const END_OF_9999 = Date.parse("9999-12-31T23:59:59.999Z");

/** As in HTTP and e-mail: Thu, 01 Jul 2027 09:30:00 +0200. */
const RFC_5322 = /^(?:[A-Z]{3}, )?(\d\d?) ([A-Z]{3}) (\d{4}) (.+)$/;
const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

/** The time in UTC with milliseconds, or undefined unless the text names exactly one moment. */
export function parseTime(text: string): string | undefined {
  const iso = text
    .trim()
    .toUpperCase()
    .replace(RFC_5322, (_, day: string, month: string, year: string, time: string) => {
      const digits = [MONTHS.indexOf(month) + 1, day].map((part) => `${part}`.padStart(2, "0"));
      return `${year}-${digits.join("-")}T${time}`;
    })
    // Only these two zone names are certain: IST and CST each name three.
    .replace(/ ?(?:UTC|GMT)$/, "Z")
    .replace(/ ?(?:UTC|GMT)?(?=[+-][\d:]+$)/, "")
    .replace(/(?<=\.\d{9})\d+/, "");
  try {
    const { epochMilliseconds } = iso.endsWith("]")
      ? Temporal.ZonedDateTime.from(iso, { disambiguation: "reject" })
      : Temporal.Instant.from(iso);
    return new Date(Math.min(epochMilliseconds, END_OF_9999)).toISOString();
  } catch {
    return undefined;
  }
}
