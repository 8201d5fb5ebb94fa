// The shop's rules as plain objects, one request at a time: what the Worker must agree with.
const TTL_MS = 86_400_000;

const STEPS = {
  confirmOrder: { from: ["pending"], to: "confirmed" },
  shipOrder: { from: ["confirmed"], to: "shipped" },
  cancelOrder: { from: ["pending", "confirmed"], to: "cancelled" },
};

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** "2021-01-31" or "2021-01". */
const periodOf = (at, period) => new Date(at).toISOString().slice(0, period === "day" ? 10 : 7);

export class ShopModel {
  orders = [];
  events = [];
  revoked = new Set();
  #claims = new Map();
  #products;

  constructor(products) {
    this.#products = new Map(products.map((product) => [product.id, { ...product }]));
  }

  /** Stock and spend are never counted up or down here. They follow from the orders that stand. */
  stockOf(id) {
    const sold = this.#standing().map(({ units }) => units.get(id) ?? 0);
    return this.#products.get(id).stock - sum(sold);
  }

  spentBy(caller, period, at) {
    const paid = this.#standing().filter(
      (order) => order.caller === caller && periodOf(order.at, period) === periodOf(at, period),
    );
    return sum(paid.map(({ total }) => total));
  }

  /** What a request made at `at` meets now: a `refusal`, a `replay`, or a change to `apply`. */
  judge(request, at) {
    const { caller, operation, input, idempotencyKey } = request;
    if (this.revoked.has(caller.id)) return { refusal: "API_KEY_REVOKED" };

    const slot = [caller.account_id, operation, input.id, idempotencyKey].join();
    const meaning = JSON.stringify([caller.id, input]);
    const claim = this.#claims.get(slot);
    if (claim && at < claim.at + TTL_MS) {
      return claim.meaning === meaning
        ? { replay: claim.data }
        : { refusal: "IDEMPOTENCY_KEY_REUSED" };
    }

    const change = operation in STEPS ? this.#step(request) : this[operation](request, at);
    if (typeof change === "string") return { refusal: change };
    return {
      apply: (data) => {
        this.#claims.set(slot, { meaning, at, data });
        change(data);
      },
    };
  }

  // Each operation returns its error code, or a function that makes its change.

  createOrder({ caller, input: { items, reference, max_total = Infinity } }, at) {
    const units = new Map();
    for (const { product_id, quantity } of items) {
      units.set(product_id, (units.get(product_id) ?? 0) + quantity);
    }
    const onSale = [...units].filter(([id]) => this.#products.get(id).active);
    const total = sum(onSale.map(([id, quantity]) => this.#products.get(id).price * quantity));
    const limit = caller.spending_limit;
    const isTwin = (order) =>
      order.reference === reference && order.caller.account_id === caller.account_id;

    if (reference && this.orders.some(isTwin)) return "DUPLICATE_REFERENCE";
    if (limit && total > limit.amount - this.spentBy(caller, limit.period, at)) {
      return "SPENDING_LIMIT_EXCEEDED";
    }
    if (onSale.length < units.size) return "PRODUCT_UNAVAILABLE";
    if (onSale.some(([id, quantity]) => quantity > this.stockOf(id))) return "INSUFFICIENT_STOCK";
    if (total > max_total) return "MAX_TOTAL_EXCEEDED";
    return ({ id }) => {
      this.orders.push({ id, caller, units, total, reference, at, status: "pending" });
      this.events.push(`order.created ${id}`);
    };
  }

  adjustStock({ input: { id, delta } }) {
    if (this.stockOf(id) + delta < 0) return "INSUFFICIENT_STOCK";
    return () => {
      this.#products.get(id).stock += delta;
    };
  }

  updateProduct({ input }) {
    return () => Object.assign(this.#products.get(input.id), input);
  }

  revokeApiKey({ input }) {
    return () => this.revoked.add(input.id);
  }

  #step({ caller, operation, input }) {
    const { from, to } = STEPS[operation];
    const order = this.orders.find(({ id }) => id === input.id);
    const sees = caller.scopes.includes("admin") || order?.caller.account_id === caller.account_id;
    if (!order || !sees) return "NOT_FOUND";
    if (!from.includes(order.status)) return "INVALID_TRANSITION";
    return () => {
      order.status = to;
      this.events.push(`order.${to} ${order.id}`);
    };
  }

  #standing() {
    return this.orders.filter(({ status }) => status !== "cancelled");
  }
}
