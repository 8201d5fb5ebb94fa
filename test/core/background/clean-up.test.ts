import { env } from "cloudflare:workers";
import { afterAll, beforeEach, expect, it } from "vitest";
import { runCron } from "../../support/cron.ts";
import { interceptStorage } from "../../support/faults.ts";

const LONG_AGO = "2000-01-01T00:00:00.000Z";
const ACCOUNTS = 50;

const numbers = (count) =>
  `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;
const addEvents = (count, at) =>
  env.DB.prepare(
    `${numbers(count)} insert into events (id, account_id, type, "order", created_at)
     select 'evt_' || ?1 || i, 'acct_' || (i % ${ACCOUNTS}), 'note.written', '{}', ?1 from n`,
  ).bind(at);
const addKeys = (count, at) =>
  env.DB.prepare(
    `${numbers(count)} insert into idempotency_keys
       (account_id, route, key, api_key_id, fingerprint, request_id, status, data, expires_at)
     select '', 'old', ?1 || i, '', '', '', 200, '{}', ?1 from n`,
  ).bind(at);
const rowsLeft = () =>
  env.DB.prepare(
    "select (select count(*) from events) as events, count(*) as keys from idempotency_keys",
  ).first();

async function costOfCron() {
  const cost = { queries: 0, rowsRead: 0, rowsWritten: 0 };
  const { stop } = interceptStorage(async ({ target }, proceed) => {
    const results = await proceed();
    if (target !== "d1") return results;
    cost.queries++;
    for (const { meta } of results) {
      cost.rowsRead += meta.rows_read;
      cost.rowsWritten += meta.rows_written;
    }
    return results;
  });
  await runCron({ STORAGE_TIMEOUT_MS: 20_000 });
  stop();
  return cost;
}

const empty = () => env.DB.exec("delete from events; delete from idempotency_keys");
beforeEach(empty);
afterAll(empty);

it("reads and writes next to nothing while nothing is old", async () => {
  const later = "2999-01-01T00:00:00.000Z";
  await env.DB.batch([addEvents(100, LONG_AGO), addEvents(10_000, later), addKeys(10_000, later)]);
  await runCron();
  const { rowsRead, rowsWritten } = await costOfCron();
  expect(await rowsLeft()).toEqual({ events: 10_000 + ACCOUNTS, keys: 10_000 });
  expect(rowsRead).toBeLessThan(50);
  expect(rowsWritten).toBeLessThan(5);
});

it("clears more than a minute of 300 writes a second, and reads only as it deletes", async () => {
  const OLD = 100_000;
  await env.DB.batch([addEvents(OLD, LONG_AGO), addKeys(OLD, LONG_AGO)]);
  const { queries, rowsRead } = await costOfCron();
  const { events, keys } = await rowsLeft();

  expect(OLD - events).toBeGreaterThan(300 * 60);
  // A write has a key, and so has the task that delivers its event.
  expect(OLD - keys).toBeGreaterThan(2 * 300 * 60);
  // The rest of the 50 are for the other jobs.
  expect(queries).toBeLessThanOrEqual(25);
  expect(rowsRead / (2 * OLD - events - keys)).toBeLessThan(10);
}, 120_000);
