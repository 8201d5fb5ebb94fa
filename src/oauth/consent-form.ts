// What the person chooses: scopes, a budget and an expiry.
import { eq } from "drizzle-orm";
import {
  type Api,
  apiKeys,
  defineQuery,
  type Grant,
  holdsScope,
  type Placeholders,
  selectJson,
} from "#core";
import type { PageContext } from "../pages/context.ts";
import { editableMoney, formatMoney, localeOf, parseMoney } from "../pages/money.ts";
import { canPassOn } from "../resources/accounts/issue-key.ts";
import { MAX_BUDGET } from "../resources/accounts/schemas.ts";
import { currencyOf } from "../resources/accounts/settings.ts";
import type { AuthorizationRequest } from "./authorization-request.ts";
import { destinationOf } from "./redirect-uri.ts";
import type { Terms } from "./tables.ts";

/** In minor units. */
const SUGGESTED_BUDGET = { amount: 10_000, period: "month" };
const SUGGESTED_DAYS = "30";

export const PERIODS = ["day", "month"] as const;
export const LIFETIMES = { 1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days", 365: "1 year" };

/** As they stand in the form. */
export interface Choices {
  scopes: string[];
  budget: string;
  period: string;
  days: string;
}

export type Errors = Partial<Record<keyof Choices, string>>;

/** What the signed-in key can give to the client that asks. */
export interface Offer {
  request: AuthorizationRequest;
  parent: Grant;
  scopes: string[];
  currency: string;
  locale: string;
  /** The parent's own budget, which covers its children too. */
  ceiling: Terms["spending_limit"] | null;
}

const selectBudget = defineQuery((v: Placeholders<{ id: string }>) => ({
  rows: selectJson({ limit: apiKeys.spendingLimit }).from(apiKeys).where(eq(apiKeys.id, v.id)),
}));

export async function offerFor(
  c: PageContext,
  request: AuthorizationRequest,
  parent: Grant,
): Promise<Offer> {
  const [budget] = await selectBudget(c.var.context, { id: parent.keyId });
  return {
    request,
    parent,
    scopes: request.scopes.filter((scope) => canPassOn(parent, scope)),
    currency: currencyOf(c.env),
    locale: localeOf(c),
    ceiling: budget?.limit ?? null,
  };
}

export function suggestedChoices(offer: Offer, { agentScopes }: Api): Choices {
  const { parent, scopes, ceiling, currency, locale } = offer;
  const amount = Math.min(SUGGESTED_BUDGET.amount, ceiling?.amount ?? Infinity);
  const isAdmin = holdsScope(parent, ["admin"]);
  return {
    // Clients ask for everything, and an admin has everything to give.
    scopes: scopes.filter((scope) => !isAdmin || agentScopes.includes(scope)),
    budget: editableMoney(amount, currency, locale),
    period: SUGGESTED_BUDGET.period,
    days: SUGGESTED_DAYS,
  };
}

export const postedChoices = (form: URLSearchParams): Choices => ({
  scopes: form.getAll("scopes"),
  budget: form.get("budget") ?? "",
  period: form.get("period") ?? "",
  days: form.get("days") ?? "",
});

/** The terms of the key that the choices describe, unless there are errors. */
export function termsOf(choices: Choices, offer: Offer): { terms?: Terms; errors: Errors } {
  const { request, parent, currency, locale } = offer;
  const scopes = offer.scopes.filter((scope) => choices.scopes.includes(scope));
  const { amount = 0, error } = parseMoney(choices.budget, currency, locale);
  const period = PERIODS.find((known) => known === choices.period);

  const errors: Errors = {};
  if (scopes.length === 0) errors.scopes = "Tick at least one, or press Deny.";
  if (error) errors.budget = error;
  if (amount > MAX_BUDGET)
    errors.budget = `The most is ${formatMoney(MAX_BUDGET, currency, locale)}.`;
  if (!period) errors.period = "Choose one from the list.";
  if (!Object.hasOwn(LIFETIMES, choices.days)) errors.days = "Choose one from the list.";
  if (!period || Object.keys(errors).length > 0) return { errors };

  const chosenEnd = new Date(Date.now() + Number(choices.days) * 86_400_000).toISOString();
  const terms = {
    name: `${request.clientName}, at ${destinationOf(request.redirectUri)}`.slice(0, 200),
    scopes,
    spending_limit: { amount, period },
    expires_at: parent.expiresAt && parent.expiresAt < chosenEnd ? parent.expiresAt : chosenEnd,
  };
  return { terms, errors };
}
