// The references' business work: the same rows as createOrder writes, in one batch of raw SQL.
// A broken rule trips a constraint and so undoes the batch, which costs a good order nothing.
// Here and in usual-stack.ts, `= +?` keeps SQLite from planning a statement again for each value.
import { newId } from "../../src/core/ids.ts";

interface Line {
  product_id: string;
  quantity: number;
}

export interface OrderInput extends Partial<Line> {
  items?: Line[];
  customer?: object;
  reference?: string;
  max_total?: number;
}

export interface Payer {
  keyId: string;
  accountId: string;
  budget?: { amount: number; period: "day" | "month" };
}

// `items` is null if a product is not on sale, and `total` if it is over a limit.
const INSERT_ORDER = `insert into orders (id, account_id, api_key_id, status, items, quantity, total,
    currency, customer, reference, created_at, updated_at)
  select ?1, ?2, ?3, 'pending', iif(found = json_array_length(?4), items, null), units,
    iif(total > ?8 or total > ?9 - (select coalesce(sum(amount), 0) from daily_spend
      where api_key_id = +?3 and day >= ?10), null, total), 'USD', ?5, ?6, ?7, ?7
  from (select count(*) found, sum(value ->> 1) units, sum(price * (value ->> 1)) total,
      json_group_array(json_object('product_id', p.id, 'sku', sku, 'name', name,
        'quantity', value ->> 1, 'unit_price', price)) items
    from json_each(?4) cross join products p on p.id = value ->> 0 and active and currency = 'USD')`;

const TAKE_STOCK = `update products set stock = stock - (value ->> 1), updated_at = ?2
  from json_each(?1) where products.id = value ->> 0`;

const CHARGE = `insert into daily_spend (api_key_id, day, amount)
  select api_key_id, date(created_at), total from orders where id = +?
  on conflict do update set amount = amount + excluded.amount`;

const RECORD_EVENT = `insert into events (id, account_id, type, "order", created_at)
  select ?2, account_id, 'order.created', json_object('id', id, 'account_id', account_id,
    'status', status, 'product_id', iif(json_array_length(items) = 1, items ->> '$[0].product_id', null),
    'quantity', quantity, 'items', json(items), 'total', total, 'currency', currency,
    'payment', null, 'customer', json(customer), 'reference', reference, 'tracking_number', tracking_number,
    'created_at', created_at, 'updated_at', updated_at), created_at
  from orders where id = +?1 returning "order"`;

/** Gives the order as JSON text, or throws. */
export async function placeOrder(
  db: D1Database,
  input: OrderInput,
  payer: Payer,
): Promise<{ id: string; json: string }> {
  const id = newId("ord");
  const now = new Date().toISOString();
  const quantities = new Map<string, number>();
  for (const { product_id, quantity } of input.items ?? [input as Line]) {
    quantities.set(product_id, (quantities.get(product_id) ?? 0) + quantity);
  }
  const lines = JSON.stringify([...quantities]);
  const { keyId, accountId, budget } = payer;
  const periodStart = budget?.period === "month" ? `${now.slice(0, 7)}-01` : now.slice(0, 10);
  const customer = input.customer ? JSON.stringify(input.customer) : null;
  const limits = [input.max_total ?? null, budget?.amount ?? null, periodStart];

  const results = await db.batch<{ order: string }>([
    db
      .prepare(INSERT_ORDER)
      .bind(id, accountId, keyId, lines, customer, input.reference ?? null, now, ...limits),
    db.prepare(TAKE_STOCK).bind(lines, now),
    db.prepare(CHARGE).bind(id),
    db.prepare(RECORD_EVENT).bind(id, newId("evt")),
  ]);
  return { id, json: String(results.at(-1)?.results[0]?.order) };
}

export function created({ id, json }: { id: string; json: string }, requestId: string): Response {
  const meta = JSON.stringify({ request_id: requestId, timestamp: new Date().toISOString() });
  return new Response(`{"data":${json},"meta":${meta}}`, {
    status: 201,
    headers: {
      "Content-Type": "application/json",
      "Cache-Control": "no-store",
      Location: `/orders/${id}`,
      "X-Request-Id": requestId,
    },
  });
}

export function logRequest(
  requestId: string,
  status: number,
  started: number,
  payer?: Payer,
): void {
  const who = { key_id: payer?.keyId, account_id: payer?.accountId };
  const what = {
    request_id: requestId,
    method: "POST",
    route: "/orders",
    operation: "createOrder",
  };
  console.log(JSON.stringify({ ...what, ...who, status, duration_ms: Date.now() - started }));
}
