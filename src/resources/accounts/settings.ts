import { choice, defineSettings, type Env, fields } from "#core";

/** Budgets are in one currency, and so is whatever is charged to them. */
export const settings = defineSettings(
  fields({
    CURRENCY: choice("An ISO 4217 code, such as USD", Intl.supportedValuesOf("currency"), {
      listed: false,
    }).default("USD"),
  }),
);

export const currencyOf = (env: Env): string => settings.of(env).CURRENCY;
