// What the database does for each call, and whether that grows with the number of orders.
import assert from "node:assert/strict";
import { scheduler } from "node:timers/promises";
import type { Build } from "../build.ts";
import type { Call, Input } from "../calls.ts";
import { cases, fillPages } from "../cases.ts";
import { met, printTable, type Row } from "../report.ts";
import {
  ADMIN,
  basket,
  buyer,
  call,
  countTo,
  get,
  PRODUCTS,
  productId,
  someOrders,
  times,
} from "../shop.ts";
import { startStage, type Target } from "../stage.ts";

const LONG_AGO = "2000-01-01T00:00:00.000Z";
const cron = get("/probe/cron");

export async function growth(build: Build): Promise<void> {
  const probed = { ...build, wrapper: "probe" as const };
  await using stage = await startStage({ small: probed, large: probed, empty: probed });
  const large = await stage.target("large");
  const before = await rowsRead(await stage.target("small"), 1000);
  const after = await rowsRead(large, 100_000);
  printTable(
    "Rows read (D1 reports none for the batch that a replay or a refusal aborts)",
    ["case", "at 1,000 orders", "at 100,000", "target: no growth"],
    [...before].map(([name, rows]) => [
      name,
      rows,
      Number(after.get(name)),
      met(Number(after.get(name)) <= rows),
    ]),
  );

  const empty = await stage.target("empty");
  printTable(
    "Cost of an order, with its event and idempotency key",
    ["order", "rows read", "rows written", "database bytes"],
    [
      await costOf("1 line", empty, someOrders(1000)),
      await costOf(
        "50 lines",
        empty,
        times(100, () => call("createOrder", basket(50))),
      ),
    ],
  );

  await searches(empty);

  const idle = await large.play([cron]);
  await makeStale(large, 100_000);
  const kept = large.db.prepare(
    "select (select count(*) from events) + count(*) as n from idempotency_keys",
  );
  const rowsBefore = Number(await kept.first("n"));
  await large.usage();
  const { totalMs } = await large.play([cron]);
  const usage = await large.usage();
  const deleted = rowsBefore - Number(await kept.first("n"));
  printTable(
    "One cron's clean-up at 100,000 orders",
    ["ms with nothing stale", "ms with everything stale", "D1 calls", "rows deleted", "rows read"],
    [[idle.totalMs, totalMs, usage.d1Calls, deleted, usage.rowsRead]],
  );
}

const SEARCHES = {
  "an absent word": "zeppelin",
  "an absent letter": "y",
  "an absent word of common parts": "bananana",
  "two common words that never meet": "red lamp",
  "a word of withdrawn products": "discontinued",
  "a common word": "steel",
  "a common word beside a rare one": "widget antique",
  "a common word beside a scattered one": "steel signed",
  "six common words": "red mug banana steel size 1",
};

async function searches(target: Target): Promise<void> {
  await target.db
    .prepare(`${countTo(100_000 - PRODUCTS)}
      insert into products (id, sku, name, search_name, active, price, currency, stock, created_at, updated_at)
      select printf('00000000-0000-4000-9000-%012d', i), 'MORE-' || i, name, upper(name), i % 5 > 0,
        1, 'USD', 1, ?1, ?1
      from (select i, iif(i % 2, 'Red mug', 'Blue lamp') || ', banana steel, size ' || i
        || iif(i % 4001, '', ', signed') || iif(i % 5, '', ', discontinued') as name from n)`)
    .bind(LONG_AGO)
    .run();

  const rows: Row[] = [];
  for (const [name, q] of Object.entries(SEARCHES)) {
    const calls = times(20, () => call("listProducts", { q }));
    await target.play(calls);
    await target.usage();
    const { totalMs } = await target.play(calls);
    const usage = await target.usage();
    const read = usage.rowsRead / calls.length;
    rows.push([
      name,
      totalMs / calls.length,
      usage.d1Calls / calls.length,
      read,
      met(read <= 1000),
    ]);
  }
  printTable(
    "A search by name at 100,000 products",
    ["search", "mean ms", "D1 calls", "rows read", "target: at most 1,000"],
    rows,
  );
}

async function rowsRead(target: Target, orders: number): Promise<Map<string, number>> {
  await fillPages(target);
  await addHistory(target, orders);
  const counts = new Map<string, number>();
  /** The least of several, since the probe also counts a task that happens to run meanwhile. */
  async function count(name: string, samples: Call[]): Promise<void> {
    // A limiter that has to fetch its key's grant would add to the count.
    await target.play(samples.map(({ apiKey }) => call("getMe", {}, { apiKey })));
    for (const sample of samples) {
      await target.usage();
      await target.play([sample]);
      // The task runner, which the cron wakes, reads after the cron has ended.
      if (sample === cron) await scheduler.wait(500);
      counts.set(name, Math.min((await target.usage()).rowsRead, counts.get(name) ?? Infinity));
    }
  }

  for (const [name, filtered] of filteredLists()) await count(name, [filtered, filtered]);
  for (const [name, prepare] of Object.entries(cases)) await count(name, await prepare(target, 3));
  await count("cron, nothing stale", [cron, cron]);
  await makeStale(target, 500);
  await count("cron, 500 keys and events stale", [cron]);
  return counts;
}

/** Every combination of each list's filters, for a buyer and for the merchant. */
function filteredLists(): [string, Call][] {
  const filters: Record<string, Input> = {
    listOrders: {
      status: "shipped",
      reference: "old-1",
      account_id: "acct_1",
      cursor: "ord_old_161",
    },
    listEvents: { after: "evt_old_1", cursor: "evt_old_9" },
    listProducts: { q: "widget", sku: "SKU-1", cursor: productId(5000) },
  };
  return Object.entries(filters).flatMap(([id, all]) =>
    Object.entries({ buyer: buyer(1), merchant: ADMIN }).flatMap(([who, apiKey]) =>
      subsets(Object.entries(all)).map((chosen): [string, Call] => [
        `${id} for a ${who}, ${chosen.map(([name]) => name).join(" + ") || "no filter"}`,
        call(id, Object.fromEntries(chosen), { apiKey }),
      ]),
    ),
  );
}

const subsets = <Item>(items: Item[]): Item[][] =>
  times(2 ** items.length, (bits) => items.filter((_, index) => bits & (1 << index)));

/**
 * Copies a real order, with its event and key, until there are `total`. Only the first copies are
 * shipped or the second buyer's, so a filter without an index must walk past all the rest.
 */
async function addHistory({ db }: Target, total: number): Promise<void> {
  const existing = Number(await db.prepare("select count(*) as n from orders").first("n"));
  const account = "'acct_' || iif(i < 192, i % 8, i % 2 * 2)";
  const copy = (
    table: string,
    columns: Record<string, string>,
    same: string,
  ): D1PreparedStatement =>
    db.prepare(`${countTo(total - existing)}
      insert into ${table} (account_id, ${Object.keys(columns)}, ${same})
      select ${account}, ${Object.values(columns)}, ${same} from n, (select * from ${table} limit 1)`);
  await db.batch([
    copy(
      "orders",
      {
        id: "'ord_old_' || i",
        reference: "'old-' || i",
        status: "iif(i < 192, 'shipped', 'pending')",
      },
      "api_key_id, items, quantity, total, currency, created_at, updated_at",
    ),
    copy("events", { id: "'evt_old_' || i" }, 'type, "order", created_at'),
    copy(
      "idempotency_keys",
      { key: "'old-' || i" },
      "route, api_key_id, fingerprint, request_id, status, data, expires_at",
    ),
  ]);
}

async function makeStale({ db }: Target, rows: number): Promise<void> {
  const age = (table: string, column: string, id: string, oldest: string): D1PreparedStatement =>
    db.prepare(`update ${table} set ${column} = '${LONG_AGO}'
      where ${id} in (select ${id} from ${table} order by ${oldest} limit ${rows})`);
  await db.batch([
    age("events", "created_at", "seq", "seq"),
    age("idempotency_keys", "expires_at", "key", "expires_at"),
  ]);
}

async function costOf(name: string, target: Target, calls: Call[]): Promise<Row> {
  const size = async (): Promise<number> =>
    (await target.db.prepare("select 1").run()).meta.size_after;
  await target.play(someOrders(8));
  await target.usage();
  const sizeBefore = await size();
  await target.play(calls, { callers: 8 });
  const { rowsRead, rowsWritten } = await target.usage();
  assert(rowsRead > 0, "The probe saw no rows");
  const totals = [rowsRead, rowsWritten, (await size()) - sizeBefore];
  return [name, ...totals.map((total) => Math.round(total / calls.length))];
}
