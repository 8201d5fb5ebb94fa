import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editableMoney, formatMoney, parseMoney } from "../../src/pages/money.ts";

test.for([
  [123456, "USD", "en", "$1,234.56"],
  [123456, "EUR", "de", "1.234,56\u00a0€"],
  [1999, "JPY", "en", "¥1,999"],
  [1999, "HUF", "en", "HUF\u00a019.99"],
  [Number.MAX_SAFE_INTEGER, "USD", "en", "$90,071,992,547,409.91"],
])("%i %s is shown in %s as %s", ([amount, currency, locale, shown]) => {
  expect(formatMoney(amount, currency, locale)).toBe(shown);
});

test.for([
  ["19.99", "USD", "en", 1999],
  ["19,99", "USD", "en", 1999],
  [" $ 1,250 ", "USD", "en", 125000],
  ["5 usd", "USD", "en", 500],
  [".5", "USD", "en", 50],
  ["1.250", "EUR", "de", 125000],
  ["1 250,5 €", "EUR", "fr", 125050],
  ["1,25,000", "INR", "en-IN", 12500000],
  ["１２５０", "JPY", "ja", 1250],
  ["1.250", "KWD", "en", 1250],
])("%s in %s, typed in %s, is %i", ([typed, currency, locale, amount]) => {
  expect(parseMoney(typed, currency, locale)).toEqual({ amount });
});

test.for([
  ["1.250", /two ways/],
  ["1.2345", /too many decimals/],
  ["9".repeat(20), /too large/],
  ...["", ".", "-5", "1e3", "€5", "1,2,3", "ten"].map((typed) => [typed, /Enter an amount in USD/]),
])("%j dollars are refused", ([typed, error]) => {
  expect(parseMoney(typed, "USD").error).toMatch(error);
});

test("whatever is shown can be typed back", () => {
  const cases = fc.tuple(
    fc.maxSafeNat(),
    fc.constantFrom("USD", "EUR", "JPY", "KWD"),
    fc.constantFrom("en", "de", "fr", "de-CH", "en-IN", "ja"),
    fc.constantFrom(formatMoney, editableMoney),
  );
  const property = fc.property(cases, ([amount, currency, locale, show]) => {
    expect(parseMoney(show(amount, currency, locale), currency, locale)).toEqual({ amount });
  });
  fc.assert(property, { seed: 1 });
});
