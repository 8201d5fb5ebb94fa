// Every operation, small and large. The parts "operations" and "growth" and the profiler run these.
import { api } from "../src/app.ts";
import type { Call, Input } from "./calls.ts";
import { basket, buyer, call, countTo, productId, someOrders, times } from "./shop.ts";
import type { Target } from "./stage.ts";

const { operations } = api;

/** Makes `count` calls ready, with whatever they use up. That work is not measured. */
export type Case = (target: Target, count: number) => Promise<Call[]>;

const repeat =
  (id: string, input: Input = {}, overrides: Partial<Call> = {}): Case =>
  async (_, count) =>
    times(count, () => call(id, input, overrides));

/** Each call is about a record of its own, which `make` creates. */
const onNew =
  (make: Case, id: string, input: Input = {}): Case =>
  async (target, count) => {
    const { ids } = await target.play(await make(target, count));
    return ids.map((made) => call(id, { ...input, id: made }));
  };

/** Every call is about the same new record. */
const onOne =
  (make: Case, id: string, input: Input = {}): Case =>
  async (target, count) => {
    const { ids } = await target.play(await make(target, 1));
    return times(count, () => call(id, { ...input, id: ids[0] }));
  };

const pages = (
  id: string,
  input: Input = {},
  overrides: Partial<Call> = {},
): Record<string, Case> => ({
  [`${id}, page of 1`]: repeat(id, { ...input, limit: 1 }, overrides),
  [`${id}, page of 100`]: repeat(id, { ...input, limit: 100 }, overrides),
});

/** Each call is about a row of its own, which `insert` makes from the table `n`. ?1 is now. */
const onInserted =
  (insert: string, id: string): Case =>
  async ({ db }, count) => {
    const statement = db.prepare(`${countTo(count)} ${insert} from n returning id`);
    const { results } = await statement.bind(new Date().toISOString()).all();
    return results.map((input) => call(id, input));
  };

/** Of a kind that never runs. */
const FAILED_TASK = `insert into tasks (id, type, input, not_before, gave_up_at, created_at)
  select 'task_' || lower(hex(randomblob(16))), 'retired', '{}', ?1, ?1, ?1`;

/** Real requests would not do: a key may have only a few pending. */
const PENDING_APPROVAL = `insert into approvals (id, account_id, api_key_id, operation, route,
    fingerprint, description, cost, currency, status, created_at, expires_at)
  select 'apr_' || lower(hex(randomblob(16))), 'acct_0', 'key_0', 'createOrder', 'POST /orders',
    hex(randomblob(32)), '2 widgets', 200, 'USD', 'pending', ?1,
    strftime('%Y-%m-%dT%H:%M:%fZ', ?1, '+1 day')`;

const KEY = { name: "Agent", scopes: ["orders:read"] };
const smallOrder = repeat("createOrder", basket(1));
const largeOrder = repeat("createOrder", basket(50));
const account = repeat("createAccount", { name: "Buyer" });
const key = onNew(account, "createApiKey", KEY);

export const cases: Record<string, Case> = {
  "createOrder, 1 line": smallOrder,
  "createOrder, 50 lines": largeOrder,
  "createOrder, replayed": async (target, count) => {
    const first = call("createOrder", basket(1));
    await target.play([first]);
    return times(count, () => ({ ...first, expect: ["replayed"] }));
  },
  "createOrder, over max_total": repeat(
    "createOrder",
    { ...basket(1), max_total: 1 },
    { expect: ["MAX_TOTAL_EXCEEDED"] },
  ),
  "createOrder, invalid": repeat(
    "createOrder",
    { ...basket(1), quantity: 0 },
    { expect: ["VALIDATION_FAILED"] },
  ),
  "quoteOrder, 1 line": repeat("quoteOrder", basket(1)),
  "quoteOrder, 50 lines": repeat("quoteOrder", basket(50)),
  "getOrder, 1 line": onOne(smallOrder, "getOrder"),
  "getOrder, 50 lines": onOne(largeOrder, "getOrder"),
  "cancelOrder, 1 line": onNew(smallOrder, "cancelOrder"),
  "cancelOrder, 50 lines": onNew(largeOrder, "cancelOrder"),
  confirmOrder: onNew(smallOrder, "confirmOrder"),
  shipOrder: onNew(onNew(smallOrder, "confirmOrder"), "shipOrder", { tracking_number: "1Z999" }),
  // The other cases order as the first buyer, so the second's pages stay as they are.
  ...pages("listOrders", {}, { apiKey: buyer(1) }),

  ...pages("listProducts"),
  "listProducts, by sku": repeat("listProducts", { sku: "SKU-5000" }),
  "listProducts, common word": repeat("listProducts", { q: "widget" }),
  "listProducts, rare word": repeat("listProducts", { q: "antique" }),
  "listProducts, absent word": repeat("listProducts", { q: "zeppelin" }),
  getProduct: repeat("getProduct", { id: productId(1) }),
  createProduct: async (_, count) =>
    times(count, () =>
      call("createProduct", { sku: crypto.randomUUID(), name: "Widget", price: 100, stock: 1 }),
    ),
  updateProduct: repeat("updateProduct", { id: productId(1), description: "Rustproof" }),
  adjustStock: repeat("adjustStock", { id: productId(1), delta: 1 }),

  ...pages("listEvents", {}, { apiKey: buyer(1) }),
  getWebhook: repeat("getWebhook"),
  skipWebhookEvent: async ({ db }, count) => {
    const waiting = `select id as event_id from events
      where seq > coalesce((select done_seq from webhook_progress), 0) order by seq limit ?`;
    const { results } = await db.prepare(waiting).bind(count).all();
    return results.map((input) => call("skipWebhookEvent", input));
  },

  ...pages("listTasks"),
  getTask: onInserted(FAILED_TASK, "getTask"),
  retryTask: onInserted(FAILED_TASK, "retryTask"),
  discardTask: onInserted(FAILED_TASK, "discardTask"),

  getMe: repeat("getMe"),
  createAccount: account,
  ...pages("listAccounts"),
  getAccount: onOne(account, "getAccount"),
  closeAccount: onNew(account, "closeAccount"),
  createApiKey: key,
  ...pages("listApiKeys", { id: "acct_admin" }),
  getApiKey: onOne(key, "getApiKey"),
  updateApiKey: onOne(key, "updateApiKey", { name: "Renamed" }),
  revokeApiKey: onNew(key, "revokeApiKey"),

  ...pages("listApprovals"),
  getApproval: onInserted(PENDING_APPROVAL, "getApproval"),
  approveRequest: onInserted(PENDING_APPROVAL, "approveRequest"),
  denyRequest: onInserted(PENDING_APPROVAL, "denyRequest"),
};

const uncovered = operations.filter(
  ({ id }) => !Object.keys(cases).some((name) => name.split(",")[0] === id),
);
if (uncovered.length > 0) {
  throw new Error(`bench/cases.ts has no case for ${uncovered.map(({ id }) => id).join(", ")}`);
}

/** Gives every list a full page of 100. */
export async function fillPages(target: Target): Promise<void> {
  await onInserted(FAILED_TASK, "retryTask")(target, 101);
  await onInserted(PENDING_APPROVAL, "getApproval")(target, 101);
  await target.play(
    [
      ...someOrders(808),
      ...(await account(target, 100)),
      ...times(99, () => call("createApiKey", { ...KEY, id: "acct_admin" })),
    ],
    { callers: 8 },
  );
}
