// What version 1 stored opens whole once the migrations are applied. No cron runs here.
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { stopClock } from "../support/clock.ts";
import { deployment, fieldErrorsOf, must, send, tally, times } from "../support/http.ts";
import { inNode } from "../support/in-node.ts";
import { soon, startRunner } from "../support/runner.ts";
import { delivered, reads, secrets, startAfresh, stoppedAt, upgrade, writes } from "./version1.ts";

const sendAs = (name, route, body, options) =>
  send(route, { key: secrets[name], body, ...options });
const mustAs = (name, route, body) => must(route, { key: secrets[name], body });
const find = (name, path, query) => mustAs(name, `GET ${path}?${new URLSearchParams(query)}`);
const idsOf = (records) => records.map(({ id }) => id);

/** All pages of a list, as version 1 gave them. */
const listed = (path) =>
  reads.filter(({ route }) => route.startsWith(`GET ${path}?`)).flatMap(({ data }) => data);
const [products, orders] = [listed("/products"), listed("/orders")];
const productWith = (sku) => products.find((product) => product.sku === sku);
const orderWith = (reference) => orders.find((order) => order.reference === reference);
const readOf = (route) => reads.find((read) => read.route === route).data;

const mug = productWith("MUG-01");
const orderMug = (name, fields, options) =>
  sendAs(name, "POST /orders", { product_id: mug.id, quantity: 1, ...fields }, options);
const addProduct = (sku) =>
  sendAs("merchant", "POST /products", { sku, name: "New", price: 500, stock: 1 });
const repeat = ({ as, route, body, idempotencyKey }) => sendAs(as, route, body, { idempotencyKey });

/** An answer may have gained members since, but has lost or changed none. */
async function expectReadsAsRecorded() {
  for (const { as, route, data } of reads) {
    expect(await mustAs(as, route), route).toMatchObject(data);
  }
}

beforeEach(() => {
  stopClock(stoppedAt);
});
afterAll(startAfresh);

describe("reading", () => {
  beforeAll(() => upgrade());

  it("gives every page as before, from the cursors that version 1 gave out", async () => {
    expect(reads.filter(({ route }) => route.includes("cursor=")).length).toBeGreaterThan(4);
    await expectReadsAsRecorded();
  });

  it("gives every product and order, also those with values that are now refused", async () => {
    expect(new Set(orders.map(({ status }) => status)).size).toBe(4);
    for (const product of products) {
      expect(await mustAs("merchant", `GET /products/${product.id}`)).toMatchObject(product);
    }
    for (const order of orders) {
      expect(await mustAs("merchant", `GET /orders/${order.id}`)).toMatchObject(order);
    }
  });

  it.each([
    ["buyer", 200],
    ["issued", 200],
    ["revoked", "API_KEY_REVOKED"],
    ["expired", "API_KEY_EXPIRED"],
    ["closed", "ACCOUNT_CLOSED"],
  ])("answers the %s key with %s", async (name, outcome) => {
    expect(tally([await sendAs(name, "GET /me")])).toEqual({ [outcome]: 1 });
  });

  it("keeps a key to its scopes and its account", async () => {
    expect((await sendAs("buyer", "GET /accounts")).status).toBe(403);
    expect((await sendAs("quiet", `GET /orders/${orderWith("PO-1").id}`)).status).toBe(404);
  });

  it("counts on from the three of five requests that a key had used", async () => {
    const answers = await times(4, () => sendAs("limited", "GET /me"));
    expect(tally(answers)).toEqual({ 200: 2, RATE_LIMIT_EXCEEDED: 2 });
  });

  it("lets a poller go on from an old event, unless it would miss pruned ones", async () => {
    const [{ id: after }] = readOf("GET /events");
    expect(await find("quiet", "/events", { after })).toEqual([]);
    const acrossGap = await sendAs("merchant", `GET /events?after=${after}`);
    expect(fieldErrorsOf(acrossGap)).toEqual({ after: "not_found" });

    const [lastOld, ...later] = listed("/events");
    for (const name of ["buyer", "merchant"]) {
      const events = await find(name, "/events", { after: lastOld.id, limit: 100 });
      expect(idsOf(events), name).toEqual(expect.arrayContaining(idsOf(later)));
    }
  });
});

describe("a stored answer", () => {
  const isNowRefused = ({ name }) => ["country XX", "two addresses"].includes(name);
  beforeAll(() => upgrade());

  it.each(writes.filter((write) => !isNowRefused(write)))("replays: $name", async (write) => {
    const answer = await repeat(write);
    expect(answer).toMatchObject({ status: write.status, data: write.data });
    expect(answer.headers.get("Idempotency-Replayed")).toBe("true");
  });

  it("still refuses another request under its key", async () => {
    const write = writes.find(({ name }) => name === "plain order");
    const answer = await repeat({ ...write, body: { ...write.body, quantity: 2 } });
    expect(answer.body.error_code).toBe("IDEMPOTENCY_KEY_REUSED");
  });

  it("keeps every retry from writing again, also one whose input is now refused", async () => {
    for (const write of writes) await repeat(write);
    await expectReadsAsRecorded();
  });
});

// Each test starts before any folded form has been filled in.
describe("the first requests", () => {
  beforeEach(() => upgrade());

  it.each([
    [
      ["PO-1", "PO-1\u200b"],
      ["PO-1", "PO-1\u200b", "PO\u00ad-1", "ＰＯ－１"],
    ],
    [["\u200ePO-2"], ["PO-2", "\u200ePO-2"]],
    [["BU\u0308RO-3"], ["BÜRO-3", "BU\u0308RO-3"]],
  ])("take the references %j in any form for a duplicate", async (stored, forms) => {
    const ids = idsOf(stored.map(orderWith));
    for (const reference of forms) {
      expect((await orderMug("buyer", { reference })).body).toMatchObject({
        error_code: "DUPLICATE_REFERENCE",
        existing_id: expect.toBeOneOf(ids),
      });
      expect(idsOf(await find("buyer", "/orders", { reference })).toReversed()).toEqual(ids);
    }
    expect((await orderMug("quiet", { reference: forms[0] })).status).toBe(201);
  });

  it.each([
    [
      ["KÄSE-1", "käse-1", "KA\u0308SE-1"],
      ["Käse-1", "ka\u0308se-1", "KÄSE-1\u200b"],
    ],
    [["CRE\u0300ME-1"], ["crème-1"]],
    [["TEA\u200b-1"], ["tea-1", "TEA\u200b-1"]],
    [["MUG-01"], ["mug-01", "ＭＵＧ－０１"]],
  ])("take the SKUs %j in any form for a duplicate", async (stored, forms) => {
    const ids = idsOf(stored.map(productWith));
    for (const sku of forms) {
      expect((await addProduct(sku)).body).toMatchObject({
        error_code: "DUPLICATE_SKU",
        existing_id: expect.toBeOneOf(ids),
      });
      expect(idsOf(await find("buyer", "/products", { sku })).toReversed()).toEqual(ids);
    }
  });

  it("find old products by name, and show them unchanged afterwards", async () => {
    const skusFor = async (q) => (await find("buyer", "/products", { q })).map(({ sku }) => sku);
    expect(await skusFor("lodz")).toEqual(["MAP-1"]);
    expect(await skusFor("Łódź")).toEqual(["MAP-1"]);
    expect(await skusFor("baker's")).toEqual(["YEAST-1", "FLOUR-1"]);
    expect(await skusFor("baker’s")).toEqual(["YEAST-1", "FLOUR-1"]);
    expect(await skusFor("ziegenkäse")).toEqual(["KA\u0308SE-1"]);
    expect(await skusFor("enamel")).toEqual(["MUG-01"]);
    await expectReadsAsRecorded();
  });

  it("change and sell each twin product", async () => {
    for (const { id, sku } of ["KÄSE-1", "käse-1", "KA\u0308SE-1"].map(productWith)) {
      await mustAs("merchant", `PATCH /products/${id}`, { name: "Cheese", price: 700 });
      const order = await mustAs("buyer", "POST /orders", { product_id: id, quantity: 1 });
      expect(order.items).toMatchObject([{ sku, name: "Cheese", unit_price: 700 }]);
    }
  });

  it("take every open order to its end", async () => {
    const open = orders.filter(({ status }) => ["pending", "confirmed"].includes(status));
    expect(open.map(({ customer }) => customer?.country)).toContain("XX");
    for (const { id, status, customer, reference } of open) {
      if (status === "pending") await mustAs("merchant", `POST /orders/${id}/confirm`, {});
      const shipped = await mustAs("merchant", `POST /orders/${id}/ship`, {});
      expect(shipped).toMatchObject({ status: "shipped", customer, reference });
    }
  });

  it("hold a key to what is left of its budget, and give back an old order's cost", async () => {
    const overBudget = await orderMug("budgeted", { quantity: 2 });
    expect(overBudget.body.error_code).toBe("SPENDING_LIMIT_EXCEEDED");

    const { id } = writes.find(({ as }) => as === "budgeted").data;
    await mustAs("budgeted", `POST /orders/${id}/cancel`, {});
    expect((await mustAs("budgeted", "GET /me")).budget).toMatchObject({ spent: 0 });
    expect((await mustAs("buyer", `GET /products/${mug.id}`)).stock).toBe(mug.stock + 3);
    expect((await orderMug("budgeted", { quantity: 4 })).status).toBe(201);
  });

  it("deliver the webhook's backlog, and nothing that was delivered before", async () => {
    const port = await inNode("startReceiver");
    onTestFinished(() => inNode("stopReceiver"));
    const settings = {
      WEBHOOK_URL: `http://127.0.0.1:${port}/hook`,
      WEBHOOK_SECRET: `whsec_${btoa("a secret of at least 24 bytes")}`,
    };
    await startRunner({ settings });
    const backlog = listed("/events").filter(({ id }) => !delivered.includes(id));
    expect(backlog).toHaveLength(readOf("GET /webhook").backlog);

    const { data: order } = await orderMug("buyer", {}, { via: deployment(settings) });
    await expect
      .poll(() => mustAs("admin", "GET /webhook"), { timeout: 10_000 })
      .toMatchObject({ backlog: 0, failed_tries: 0 });

    const events = (await inNode("received")).map(({ body, headers }) =>
      new Webhook(settings.WEBHOOK_SECRET).verify(body, headers),
    );
    // Only the events of one order have to arrive in order.
    const byOrder = (list) => Object.groupBy(list, (event) => event.order.id);
    expect(events).toHaveLength(backlog.length + 1);
    expect(byOrder(events)).toMatchObject(byOrder([...backlog, { order }]));
  });
});

it("an account that was closed with pending orders has them cancelled", async () => {
  const pending = orders.find(({ status }) => status === "pending");
  await upgrade([`update accounts set closed_at = created_at where id = '${pending.account_id}'`]);
  const runner = await startRunner({ keepsWaiting: true });
  await runner.wake();
  await soon(() => mustAs("admin", "GET /tasks?status=pending")).toEqual([]);

  const after = await mustAs("admin", "GET /orders?limit=100");
  const statusOf = ({ id }) => after.find((order) => order.id === id).status;
  const isOpen = await mustAs("admin", "GET /accounts").then(
    (accounts) => (id) => accounts.some((account) => account.id === id && !account.closed_at),
  );
  expect(orders.map(statusOf)).toEqual(
    orders.map(({ status, account_id }) =>
      status === "pending" && !isOpen(account_id) ? "cancelled" : status,
    ),
  );
  expect(statusOf(pending)).toBe("cancelled");
});

describe("with thousands of rows beyond ASCII", () => {
  // More than one run of a backfill takes.
  const ROWS = 6000;
  const numbers = `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${ROWS})`;
  // Copies of recorded rows, numbered.
  const copies = [
    `${numbers} insert into products
     select null, printf('00000000-0000-4000-8000-%012d', i), 'ŁÓDŹ-' || i, name || ' ' || i,
       search_name || ' ' || i, description, price, currency, stock, active, created_at, updated_at
     from n, products where sku = 'MAP-1'`,
    `${numbers} insert into orders
     select null, printf('ord_%032d', i), account_id, api_key_id, status, items, quantity, total,
       currency, customer, 'BU' || char(0x308) || 'RO/' || i, tracking_number, created_at, updated_at
     from n, orders where reference = 'PO-1'`,
  ];
  beforeEach(() => upgrade(copies));

  it("the first writes, made together, are stopped by the last rows", async () => {
    const answers = await Promise.all([
      ...[1, ROWS].map((i) => addProduct(`łódź-${i}`)),
      ...[1, ROWS].map((i) => orderMug("buyer", { reference: `BÜRO/${i}` })),
    ]);
    expect(tally(answers)).toEqual({ DUPLICATE_SKU: 2, DUPLICATE_REFERENCE: 2 });
  });

  it("the first searches find the last rows", async () => {
    expect(await find("buyer", "/products", { q: `lodz ${ROWS}` })).toMatchObject([
      { sku: `ŁÓDŹ-${ROWS}` },
    ]);
    expect(await find("merchant", "/orders", { reference: `BÜRO/${ROWS}` })).toMatchObject([
      { reference: `BU\u0308RO/${ROWS}` },
    ]);
  });
});
