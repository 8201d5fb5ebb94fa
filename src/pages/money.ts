// The API counts in minor units. People read and type major units, in their own way.
import type { Context } from "hono";
import { parseAccept } from "hono/utils/accept";
import { minorUnitDigits } from "../core/currency.ts";

/** The first of the browser's languages that Intl knows. */
export function localeOf(c: Context): string {
  for (const { type } of parseAccept(c.req.header("Accept-Language") ?? "")) {
    try {
      const [locale] = Intl.NumberFormat.supportedLocalesOf(type);
      if (locale) return locale;
    } catch {
      // Not a language tag, such as "*".
    }
  }
  return "en";
}

function format(
  amount: number,
  currency: string,
  locale: string,
  options: Intl.NumberFormatOptions,
): string {
  const digits = minorUnitDigits(currency);
  const fraction = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  // As text, because a division would round the largest amounts.
  const exact = `${amount}e-${digits}` as Intl.StringNumericLiteral;
  return new Intl.NumberFormat(locale, { ...fraction, ...options }).format(exact);
}

/** @example formatMoney(123456, "USD") // "$1,234.56" */
export const formatMoney = (amount: number, currency: string, locale = "en"): string =>
  format(amount, currency, locale, { style: "currency", currency });

/** For a form's field. @example editableMoney(123456, "EUR", "de") // "1234,56" */
export const editableMoney = (amount: number, currency: string, locale = "en"): string =>
  format(amount, currency, locale, { useGrouping: false, numberingSystem: "latn" });

/** Whole units, plain or in groups (of two as well, as in India), and then any fraction. */
const NOTATIONS = {
  ".": /^(\d*|[1-9]\d{0,2}(?:[, '\u2019]\d{2,3})*[, '\u2019]\d{3})(?:\.(\d*))?$/,
  ",": /^(\d*|[1-9]\d{0,2}(?:[. '\u2019]\d{2,3})*[. '\u2019]\d{3})(?:,(\d*))?$/,
};

/**
 * What a person typed, in minor units, or what to tell them. Either decimal mark will do.
 * @example parseMoney("1.234,5 €", "EUR", "de") // { amount: 123450 }
 */
export function parseMoney(
  typed: string,
  currency: string,
  locale = "en",
): { amount: number; error?: undefined } | { amount?: undefined; error: string } {
  const digits = minorUnitDigits(currency);
  const number = withoutCurrency(typed.normalize("NFKC"), currency, locale);
  const ownMark = editableMoney(0, "USD", locale).includes(",") ? "," : ".";
  const [own, other] = ([ownMark, ownMark === "." ? "," : "."] as const).map((mark) =>
    /\d/.test(number) ? NOTATIONS[mark].exec(number) : null,
  );
  const example = editableMoney(1250 * 10 ** digits, currency, locale);

  const [, whole, fraction = ""] = own ?? other ?? [];
  if (whole === undefined) return { error: `Enter an amount in ${currency}, such as ${example}.` };
  if (fraction.length > digits) {
    const fault = own && other ? "That could be read in two ways" : "That has too many decimals";
    return { error: `${fault}. Write it like ${example}.` };
  }
  const amount = Number(whole.replace(/\D/g, "") + fraction.padEnd(digits, "0"));
  return Number.isSafeInteger(amount) ? { amount } : { error: "That amount is too large." };
}

/** Drops the currency's own code or sign. Another currency's stays, and is refused. */
function withoutCurrency(text: string, currency: string, locale: string): string {
  const signs = (["code", "symbol", "narrowSymbol"] as const).flatMap((currencyDisplay) =>
    new Intl.NumberFormat(locale, { style: "currency", currency, currencyDisplay })
      .formatToParts(0)
      .filter(({ type }) => type === "currency")
      .map(({ value }) => RegExp.escape(value.normalize("NFKC"))),
  );
  const sign = `(${signs.join("|")})`;
  return text
    .trim()
    .replace(new RegExp(`^${sign}|${sign}$`, "gi"), "")
    .trim();
}
