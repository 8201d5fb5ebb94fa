// As much of Stripe as payments use, on loopback: sessions, refunds, events and idempotency keys.
// It runs in Node. It is written from Stripe's documentation, and was never compared with Stripe.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import Stripe from "stripe";

export const SECRETS = {
  STRIPE_SECRET_KEY: "sk_test_mock",
  STRIPE_WEBHOOK_SECRET: "whsec_mock",
};

type Session = Pick<
  Stripe.Checkout.Session,
  | "id"
  | "object"
  | "status"
  | "payment_status"
  | "amount_total"
  | "currency"
  | "metadata"
  | "url"
  | "created"
  | "expires_at"
  | "success_url"
  | "cancel_url"
> & { payment_intent: string | null };
type Intent = Pick<Stripe.PaymentIntent, "id" | "status" | "amount">;
type Refund = Pick<Stripe.Refund, "id" | "object" | "status" | "amount" | "metadata"> & {
  payment_intent: string;
};
type Event = Pick<Stripe.Event, "id" | "object" | "type"> & { data: { object: object } };
type Answer = { status: number; body: object; headers?: Record<string, string> };

/**
 * - `busy` (429) and `down` (503) come before the work, and save nothing.
 * - `500` and `500 after` are saved under the key. The second has done the work.
 * - `lost` (a gateway's 504) and `hang up` lose the answer to work that was done and saved.
 * - `slow` holds the key for a while, and `held` does not arrive until `release`.
 */
export type Fault = "busy" | "down" | "500" | "500 after" | "lost" | "hang up" | "slow" | "held";

const KEY_LIFE_SECONDS = 86_400;

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const ok = (body: object): Answer => ({ status: 200, body: structuredClone(body) });
const failure = (status: number, type: string, code?: string): Answer => ({
  status,
  body: { error: { type, code, message: `The mock says ${code ?? type}` } },
  headers: { "Stripe-Should-Retry": String(status === 409) },
});
const invalid = (code?: string) => failure(400, "invalid_request_error", code);
const missing = failure(404, "invalid_request_error", "resource_missing");
const listOf = (data: object[]) => ok({ object: "list", data, has_more: false });

const metadataOf = (form: URLSearchParams): Stripe.Metadata =>
  Object.fromEntries(
    [...form]
      .filter(([name]) => name.startsWith("metadata["))
      .map(([name, value]) => [name.slice(9, -1), value]),
  );

export async function signed(
  event: object,
  { secret = SECRETS.STRIPE_WEBHOOK_SECRET, timestamp = Math.floor(Date.now() / 1000) } = {},
) {
  const payload = JSON.stringify(event);
  const signature = await Stripe.webhooks.generateTestHeaderStringAsync({
    payload,
    secret,
    timestamp,
  });
  return { body: payload, headers: { "Stripe-Signature": signature } };
}

export class StripeMock {
  url = "";
  #sessions: Session[] = [];
  #intents: Intent[] = [];
  #refunds: Refund[] = [];
  #events: Event[] = [];
  #calls: string[] = [];
  #referrers: string[] = [];
  /** The most sessions that one order ever had open together. */
  #mostOpen = 0;
  #keys = new Map<string, { request: unknown; at: number; answer?: Answer }>();
  #faults: (Fault | null)[] = [];
  #newRefunds = "succeeded";
  #clock?: number;
  #released = Promise.withResolvers<void>();
  #server = createServer((request, response) => this.#serve(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this.url;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  // What a test does.

  state() {
    this.#expireOverdue();
    return {
      sessions: this.#sessions,
      intents: this.#intents,
      refunds: this.#refunds,
      events: this.#events,
      calls: this.#calls,
      referrers: this.#referrers,
      mostOpen: this.#mostOpen,
    };
  }

  setClock(milliseconds: number) {
    this.#clock = milliseconds;
  }

  /** What meets each of the next calls. */
  setFaults(faults: (Fault | null)[]) {
    this.#faults = faults;
  }

  release() {
    this.#released.resolve();
  }

  /** The status in which new refunds begin, or "refused". */
  setNewRefunds(status: string) {
    this.#newRefunds = status;
  }

  sign = signed;

  /** A person finishes Checkout, if the session is still open. `changes` bend what was paid. */
  pay(id: string, { isDelayed = false, changes = {} as Partial<Session> } = {}) {
    this.#expireOverdue();
    const session = this.#sessions.find((it) => it.id === id && it.status === "open");
    if (!session) return false;
    const intent = newId("pi");
    Object.assign(session, changes, {
      status: "complete",
      url: null,
      payment_intent: intent,
      payment_status: isDelayed ? "unpaid" : "paid",
    } satisfies Partial<Session>);
    const status = isDelayed ? "processing" : "succeeded";
    this.#intents.push({ id: intent, status, amount: Number(session.amount_total) });
    this.#emit("checkout.session.completed", session);
    return true;
  }

  /** The bank answers for a delayed method. */
  finishPayment(id: string, succeeds: boolean) {
    const session = this.#sessions.find((it) => it.id === id);
    const intent = this.#intents.find((it) => it.id === session?.payment_intent);
    if (!session || intent?.status !== "processing") return;
    intent.status = succeeds ? "succeeded" : "requires_payment_method";
    if (succeeds) session.payment_status = "paid";
    this.#emit(`checkout.session.async_payment_${succeeds ? "succeeded" : "failed"}`, session);
  }

  finishRefund(id: string, status: "succeeded" | "failed") {
    const refund = this.#refunds.find((it) => it.id === id);
    if (!refund || refund.status === "failed") return;
    refund.status = status;
    this.#emit(status === "failed" ? "refund.failed" : "refund.updated", refund);
  }

  refundInDashboard(payment_intent: string) {
    this.#createRefund(new URLSearchParams({ payment_intent }));
  }

  // What the Worker and a browser call.

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(String(request.url), this.url);
    const form =
      request.method === "GET" ? url.searchParams : new URLSearchParams(await text(request));
    if (!url.pathname.startsWith("/v1/")) return this.#serveCheckout(request, response);

    const call = `${request.method} ${url.pathname}`;
    this.#calls.push(call);
    const fault = this.#faults.shift();
    if (fault === "held") await this.#released.promise;
    let answer = await this.#admit(request, call, form, fault);
    if (fault === "hang up") return void response.destroy();
    if (fault === "lost") answer = failure(504, "api_error");
    response.writeHead(answer.status, { "Content-Type": "application/json", ...answer.headers });
    response.end(JSON.stringify(answer.body));
  }

  async #admit(
    { headers, method }: IncomingMessage,
    call: string,
    form: URLSearchParams,
    fault?: Fault | null,
  ): Promise<Answer> {
    if (headers.authorization !== `Bearer ${SECRETS.STRIPE_SECRET_KEY}`) {
      return failure(401, "invalid_request_error");
    }
    if (fault === "busy") return failure(429, "invalid_request_error", "rate_limit");
    if (fault === "down") return failure(503, "api_error");

    const key = (method === "POST" && String(headers["idempotency-key"] ?? "")) || randomUUID();
    const request = [call, Object.fromEntries(form)];
    const earlier = this.#keys.get(key);
    if (earlier && this.#now() < earlier.at + KEY_LIFE_SECONDS) {
      if (!isDeepStrictEqual(earlier.request, request)) return failure(400, "idempotency_error");
      if (!earlier.answer) return failure(409, "idempotency_error", "idempotency_key_in_use");
      return {
        ...earlier.answer,
        headers: { ...earlier.answer.headers, "Idempotent-Replayed": "true" },
      };
    }

    const at = this.#now();
    this.#keys.set(key, { request, at });
    if (fault === "slow") await setTimeout(200);
    const done = fault === "500" ? undefined : this.#execute(call, form);
    const answer = done && fault !== "500 after" ? done : failure(500, "api_error");
    this.#keys.set(key, { request, at, answer });
    return answer;
  }

  #execute(call: string, form: URLSearchParams): Answer {
    this.#expireOverdue();
    const [id] = /(cs|re)_\w+/.exec(call) ?? [];
    const session = this.#sessions.find((it) => it.id === id);
    const refund = this.#refunds.find((it) => it.id === id);
    switch (id ? call.replace(id, "{id}") : call) {
      case "POST /v1/checkout/sessions":
        return this.#createSession(form);
      case "GET /v1/checkout/sessions":
        return listOf(
          this.#sessions.filter(
            ({ status, created }) =>
              status === form.get("status") && created >= Number(form.get("created[gte]")),
          ),
        );
      case "GET /v1/checkout/sessions/{id}": {
        if (!session) return missing;
        const intent = this.#intents.find((it) => it.id === session.payment_intent);
        const isExpanded = intent && form.get("expand[0]") === "payment_intent";
        return ok(isExpanded ? { ...session, payment_intent: intent } : session);
      }
      case "POST /v1/checkout/sessions/{id}/expire":
        if (session?.status !== "open") return session ? invalid() : missing;
        this.#expire(session);
        return ok(session);
      case "POST /v1/refunds":
        return this.#createRefund(form);
      case "GET /v1/refunds":
        return listOf(
          this.#refunds.filter((it) => it.payment_intent === form.get("payment_intent")),
        );
      case "GET /v1/refunds/{id}":
        return refund ? ok(refund) : missing;
      default:
        return failure(404, "invalid_request_error");
    }
  }

  #createSession(form: URLSearchParams): Answer {
    const line = (name: string) => form.get(`line_items[0]${name}`);
    const amount = Number(line("[price_data][unit_amount]")) * Number(line("[quantity]"));
    const currency = String(line("[price_data][currency]"));
    const expires_at = Number(form.get("expires_at") ?? this.#now() + 86_400);
    const life = expires_at - this.#now();
    const step = { isk: 100, ugx: 100, kwd: 10, bhd: 10 }[currency] ?? 1;
    if (life < 1800 || life > 86_400 || amount % step !== 0) return invalid();
    if (amount < 50) return invalid("amount_too_small");
    if (amount > 99_999_999) return invalid("amount_too_large");

    const id = newId("cs");
    const session: Session = {
      id,
      object: "checkout.session",
      status: "open",
      payment_status: "unpaid",
      payment_intent: null,
      amount_total: amount,
      currency,
      metadata: metadataOf(form),
      url: `${this.url}/checkout/${id}`,
      success_url: form.get("success_url"),
      cancel_url: form.get("cancel_url"),
      created: this.#now(),
      expires_at,
    };
    this.#sessions.push(session);
    const open = this.#sessions.filter(
      ({ status, metadata }) =>
        status === "open" && metadata?.order_id === session.metadata?.order_id,
    );
    this.#mostOpen = Math.max(this.#mostOpen, open.length);
    return ok(session);
  }

  #createRefund(form: URLSearchParams): Answer {
    const intent = this.#intents.find(({ id }) => id === form.get("payment_intent"));
    if (intent?.status !== "succeeded") return invalid();
    if (this.#newRefunds === "refused") return invalid("charge_disputed");
    if (this.#refunds.some((it) => it.payment_intent === intent.id && it.status !== "failed")) {
      return invalid("charge_already_refunded");
    }
    const refund: Refund = {
      id: newId("re"),
      object: "refund",
      status: this.#newRefunds,
      amount: intent.amount,
      payment_intent: intent.id,
      metadata: metadataOf(form),
    };
    this.#refunds.push(refund);
    this.#emit("refund.created", refund);
    return ok(refund);
  }

  #serveCheckout({ url, method, headers }: IncomingMessage, response: ServerResponse) {
    const session = this.#sessions.find(({ id }) => url === `/checkout/${id}`);
    if (!session) return void response.writeHead(404).end();
    if (method === "POST") {
      this.pay(session.id);
      return void response.writeHead(303, { Location: String(session.success_url) }).end();
    }
    this.#referrers.push(headers.referer ?? "");
    response.writeHead(200, { "Content-Type": "text/html" });
    response.end(
      '<link rel="icon" href="data:,"><form method="post"><button>Pay on the mock</button></form>',
    );
  }

  #now() {
    return Math.floor((this.#clock ?? Date.now()) / 1000);
  }

  #expireOverdue() {
    for (const session of this.#sessions) {
      if (session.status === "open" && session.expires_at <= this.#now()) this.#expire(session);
    }
  }

  #expire(session: Session) {
    session.status = "expired";
    session.url = null;
    this.#emit("checkout.session.expired", session);
  }

  #emit(type: Event["type"], object: object) {
    this.#events.push({
      id: newId("evt"),
      object: "event",
      type,
      data: { object: structuredClone(object) },
    });
  }
}
