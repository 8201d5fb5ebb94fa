import * as currencies from "dinero.js/currencies";

/**
 * The digits of a currency's minor unit in ISO 4217. Intl knows only how many are usually shown,
 * which for HUF and a dozen others is fewer. The standard gives 2 where the unit is a fifth.
 */
export function minorUnitDigits(code: string): number {
  const currency = Object.values(currencies).find((known) => known.code === code);
  return currency?.base === 10 ? currency.exponent : 2;
}

/** Such as "1999 is 19.99 USD". */
export function minorUnitExample(code: string): string {
  const digits = minorUnitDigits(code);
  return `1999 is ${(1999 / 10 ** digits).toFixed(digits)} ${code}`;
}
