import { env } from "cloudflare:workers";
import { callsDuring } from "./faults.ts";

/** SQLite's plan for every statement that `action` sends, one step a line. */
export async function plansOf(action: () => unknown) {
  const statements = (await callsDuring(action)).flatMap((call) => call.statements ?? []);
  const explained = statements.map(({ statement, params }) =>
    env.DB.prepare(`explain query plan ${statement}`).bind(...params),
  );
  return (await env.DB.batch<{ detail: string }>(explained)).flatMap(({ results }) =>
    results.map(({ detail }) => detail),
  );
}

// These hold a request's own lines, one row, or a bounded count.
const HARMLESS =
  /VIRTUAL TABLE|CONSTANT ROW|\(subquery|webhook_progress|^SCAN (given|selected|undelivered)$/;
export const scansIn = (plans: string[]) =>
  plans.filter((step) => /^SCAN/.test(step) && !HARMLESS.test(step));
