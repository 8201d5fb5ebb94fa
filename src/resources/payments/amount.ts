import { minorUnitDigits } from "#core";

// Where Stripe does not count in hundredths. It does for ISK and UGX, which have no minor unit.
const WHOLE_UNITS = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" ");
const THOUSANDTHS = "BHD JOD KWD OMR TND".split(" ");

const MAX_AMOUNT = 99_999_999;

interface Price {
  total: number;
  currency: string;
}

/** Why an order cannot be paid. Only Stripe knows the least amount, which follows exchange rates. */
export type Refusal = "too_small" | "too_large" | "too_precise" | "other";

/** The total in Stripe's unit, which is not always the minor unit of ISO 4217. */
export function stripeAmount({ total, currency }: Price): number {
  const digits = WHOLE_UNITS.includes(currency) ? 0 : THOUSANDTHS.includes(currency) ? 3 : 2;
  return (total * 10 ** digits) / 10 ** minorUnitDigits(currency);
}

/** A total is never rounded: the person pays what the order says, or nothing. */
export function refusalOf(price: Price): Refusal | undefined {
  const amount = stripeAmount(price);
  if (amount > MAX_AMOUNT) return "too_large";
  const step = THOUSANDTHS.includes(price.currency) ? 10 : 1;
  return amount % step === 0 ? undefined : "too_precise";
}
