// POST /orders behind the middleware that people usually write. It takes six round trips: the
// key, the limiter, and idempotency's read, lock, write and complete.
import { DurableObject } from "cloudflare:workers";
import { hash } from "node:crypto";
import { Hono, type MiddlewareHandler } from "hono";
import * as z from "zod";
import { newId } from "../../src/core/ids.ts";
import { created, logRequest, type Payer, placeOrder } from "./place-order.ts";

interface RatePolicy {
  limit: number;
  window_seconds: number;
}

interface App {
  Bindings: { DB: D1Database; LIMITER: DurableObjectNamespace<Limiter> };
  Variables: { requestId: string; payer: Payer; policy: RatePolicy };
}

export class Limiter extends DurableObject {
  #window = this.ctx.storage.kv.get<{ endsAt: number; used: number }>("window");

  /** Gives the requests left, which is negative for a refusal. */
  take({ limit, window_seconds }: RatePolicy): number {
    if (!this.#window || this.#window.endsAt <= Date.now()) {
      this.#window = { endsAt: Date.now() + window_seconds * 1000, used: 0 };
    }
    if (this.#window.used >= limit) return -1;
    this.#window.used++;
    this.ctx.storage.kv.put("window", this.#window);
    return limit - this.#window.used;
  }
}

const logged: MiddlewareHandler<App> = async (c, next) => {
  const started = Date.now();
  c.set("requestId", newId("req"));
  await next();
  logRequest(c.var.requestId, c.res.status, started, c.var.payer);
};

const FIND_KEY = `select k.id, account_id, scopes, rate_limit, spending_limit
  from api_keys k join accounts a on a.id = account_id
  where secret_hash = +? and revoked_at is null and closed_at is null and coalesce(expires_at > ?, true)`;

const authenticated: MiddlewareHandler<App> = async (c, next) => {
  const secret = c.req.header("Authorization")?.replace(/^Bearer /, "") ?? "";
  const key = await c.env.DB.prepare(FIND_KEY)
    .bind(hash("sha256", secret), new Date().toISOString())
    .first<Record<"id" | "account_id" | "scopes" | "rate_limit" | "spending_limit", string>>();
  if (!key) return c.json({ error: "Unknown key" }, 401);
  if (!JSON.parse(key.scopes).includes("orders:write")) return c.json({ error: "No scope" }, 403);
  c.set("payer", {
    keyId: key.id,
    accountId: key.account_id,
    budget: JSON.parse(key.spending_limit),
  });
  c.set("policy", JSON.parse(key.rate_limit));
  return next();
};

const rateLimited: MiddlewareHandler<App> = async (c, next) => {
  const { payer, policy } = c.var;
  const left = await c.env.LIMITER.getByName(payer.keyId).take(policy);
  if (left < 0) return c.json({ error: "Too many requests" }, 429);
  await next();
  c.res.headers.set("RateLimit-Policy", `"key";q=${policy.limit};w=${policy.window_seconds}`);
  c.res.headers.set("RateLimit", `"key";a=${left}`);
};

const THIS_KEY = "account_id = +?1 and route = 'POST /orders' and key = +?2";
const READ = `select fingerprint, status, data from idempotency_keys where ${THIS_KEY}`;
const LOCK = `insert or ignore into idempotency_keys
  (account_id, route, key, api_key_id, fingerprint, request_id, status, data, expires_at)
  values (?1, 'POST /orders', ?2, ?3, ?4, ?5, 0, '', ?6)`;
const COMPLETE = `update idempotency_keys set status = 201, data = ?3 where ${THIS_KEY}`;
const RELEASE = `delete from idempotency_keys where ${THIS_KEY}`;

const idempotent: MiddlewareHandler<App> = async (c, next) => {
  const { payer, requestId } = c.var;
  const key = c.req.header("Idempotency-Key");
  if (!key) return c.json({ error: "No idempotency key" }, 400);
  const statement = (sql: string, ...values: string[]): D1PreparedStatement =>
    c.env.DB.prepare(sql).bind(payer.accountId, key, ...values);
  const fingerprint = hash("sha256", await c.req.text(), "base64url");

  const stored = await statement(READ).first<{
    fingerprint: string;
    status: number;
    data: string;
  }>();
  if (stored && stored.fingerprint !== fingerprint) return c.json({ error: "Key reused" }, 422);
  if (stored?.status) return c.body(stored.data, 201, { "Content-Type": "application/json" });

  const expiry = new Date(Date.now() + 86_400_000).toISOString();
  const lock = await statement(LOCK, payer.keyId, fingerprint, requestId, expiry).run();
  if (lock.meta.changes === 0) return c.json({ error: "In progress" }, 409);

  await next();
  await (c.res.ok ? statement(COMPLETE, await c.res.clone().text()) : statement(RELEASE)).run();
};

const line = { product_id: z.guid(), quantity: z.int().min(1).max(100) };
const extras = {
  customer: z.record(z.string(), z.string().max(500)).optional(),
  reference: z.string().max(100).optional(),
  max_total: z.int().min(0).optional(),
};
const OrderInput = z.union([
  z.strictObject({ ...line, ...extras }),
  z.strictObject({ items: z.array(z.strictObject(line)).min(1).max(50), ...extras }),
]);

const Repricing = z.strictObject({ product_id: z.guid(), price: z.int().min(0).max(1e6) });

export default new Hono<App>()
  .use(logged, authenticated, rateLimited, idempotent)
  .post("/orders", async (c) => {
    const { data, error } = OrderInput.safeParse(await c.req.json());
    if (error) return c.json({ error: error.issues }, 422);
    return created(await placeOrder(c.env.DB, data, c.var.payer), c.var.requestId);
  })
  // As in handlers.ts, though nothing here checks that the read still holds.
  .post("/with-read", async (c) => {
    const { data, error } = Repricing.safeParse(await c.req.json());
    if (error) return c.json({ error: error.issues }, 422);
    const { DB } = c.env;
    const { product_id, price } = data;
    const found = await DB.prepare("select price from products where id = +?")
      .bind(product_id)
      .first();
    if (!found) return c.json({ error: "No such product" }, 404);
    await DB.prepare("update products set price = ? where id = +?").bind(price, product_id).run();
    return c.json({ data: { price }, meta: { request_id: c.var.requestId } });
  });
