// What every database starts with, and calls to make against it.
import { api } from "../src/app.ts";
import { hashSecret, newSecret } from "../src/core/access/secret.ts";
import type { Call, Input } from "./calls.ts";

const { operations } = api;

export const PRODUCTS = 10_000;
export const STOCK = 100_000_000;

export const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const ADMIN = newSecret();
/** Buyer n has the account acct_n and the key key_n. */
export const BUYERS = times(8, newSecret);
export const buyer = (index: number): string => String(BUYERS[index % BUYERS.length]);

const PRODUCT_ID_START = "00000000-0000-4000-8000-";
export const productId = (index: number): string =>
  PRODUCT_ID_START + String(index % PRODUCTS).padStart(12, "0");

/** A table `n` whose column `i` counts from 0. */
export const countTo = (count: number): string =>
  `with recursive n(i) as (select 0 union all select i + 1 from n where i + 1 < ${count})`;

export async function seed(db: D1Database, schema: string[]): Promise<void> {
  const now = new Date().toISOString();
  // Both limits are checked on every order, and never reached.
  const rateLimit = JSON.stringify({ limit: 1_000_000, window_seconds: 60 });
  const spendingLimit = JSON.stringify({ amount: 1e14, period: "day" });
  const holder = (
    name: string | number,
    secret: string,
    scopes: string[],
  ): D1PreparedStatement[] => [
    db
      .prepare("insert into accounts (id, name, created_at) values (?, 'Bench', ?)")
      .bind(`acct_${name}`, now),
    db
      .prepare(
        `insert into api_keys
           (id, account_id, secret_hash, name, scopes, rate_limit, spending_limit, created_at)
         values (?, ?, ?, 'Bench', ?, ?, ?, ?)`,
      )
      .bind(
        `key_${name}`,
        `acct_${name}`,
        hashSecret(secret),
        JSON.stringify(scopes),
        rateLimit,
        spendingLimit,
        now,
      ),
  ];
  // Only the oldest product is "antique", which is the far end of a search.
  const products = `${countTo(PRODUCTS)}
    insert into products (id, sku, name, search_name, price, currency, stock, created_at, updated_at)
    select printf('${PRODUCT_ID_START}%012d', i), 'SKU-' || i, name, upper(name), 100 + i, 'USD', ${STOCK}, ?1, ?1
    from (select i, iif(i = 0, 'Antique', 'Steel') || ' widget, size ' || i as name from n)`;

  await db.batch(schema.map((statement) => db.prepare(statement)));
  await db.batch([
    ...holder("admin", ADMIN, ["admin"]),
    ...BUYERS.flatMap((secret, index) =>
      holder(index, secret, ["products:read", "orders:read", "orders:write"]),
    ),
    db.prepare(products).bind(now),
  ]);
}

export function basket(lines: number, firstProduct = 0): Input {
  const items = times(lines, (line) => ({
    product_id: productId(firstProduct + line),
    quantity: 2,
  }));
  return lines === 1 ? { ...items[0] } : { items };
}

/** A call of an operation, by the first buyer if a buyer may. A write gets a new idempotency key. */
export function call(id: string, input: Input = {}, overrides: Partial<Call> = {}): Call {
  const operation = operations.find((candidate) => candidate.id === id);
  if (!operation) throw new Error(`There is no operation ${id}`);
  const {
    route,
    status,
    kind,
    scopes: [scope],
  } = operation;
  return {
    id,
    route,
    status,
    input,
    apiKey: !scope || /:read$|^orders:write$/.test(scope) ? buyer(0) : ADMIN,
    idempotencyKey: kind === "write" ? crypto.randomUUID() : undefined,
    expect: ["ok"],
    ...overrides,
  };
}

/** A request for something that is not an operation. */
export const get = (path: string): Call => call("getMe", {}, { id: path, route: `GET ${path}` });

export const listTools = call("getMe", {}, { id: "tools/list", apiKey: ADMIN });

/** One-line orders, spread over the buyers and the catalogue. */
export const someOrders = (count: number): Call[] =>
  times(count, (index) => call("createOrder", basket(1, index * 37), { apiKey: buyer(index) }));
