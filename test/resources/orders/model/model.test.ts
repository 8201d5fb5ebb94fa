// Plays random histories against the Worker and against shop-model.ts. D1 runs one batch at a
// time, so the model judges each request at the moment its batch runs, and the two must agree.

import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { AsyncLocalStorage } from "node:async_hooks";
import * as fc from "fast-check";
import { expect, it, vi } from "vitest";
import { api } from "../../../../src/app.ts";
import { FAILURES, land } from "../../../faults/failures.ts";
import { isLongRun, patience, runs } from "../../../faults/runs.ts";
import { newProduct, stockOf } from "../../../shop/shop.ts";
import { newAdmin, overHttp } from "../../../support/calls.ts";
import { stopClock } from "../../../support/clock.ts";
import { endsCommit, interceptStorage } from "../../../support/faults.ts";
import { deployment, send } from "../../../support/http.ts";
import { BUSY, limiterOf, newKey } from "../../../support/keys.ts";
import { rpc } from "../../../support/mcp.ts";
import { histories } from "./histories.ts";
import { ShopModel } from "./shop-model.ts";

const { operations } = api;

/** Soon before the end of a day, and a day before the end of a month. */
const START = "2021-01-30T23:30:00Z";

/** Runs the Worker in the test's own context, so that a batch can be traced to its try. */
const via = deployment();
const currentTry = new AsyncLocalStorage();

/** A group's batch is sent by one of its members, so the others are found by their request ids. */
const triesByIdEnding = new Map();
let groupsCommitted = 0;

function traceRequestIds() {
  const randomUUID = crypto.randomUUID.bind(crypto);
  vi.spyOn(crypto, "randomUUID").mockImplementation(() => {
    const uuid = randomUUID();
    triesByIdEnding.set(uuid.slice(-12), currentTry.getStore());
    return uuid;
  });
}

/** The tries whose commits a batch holds, each with the place of its stored answer. */
const commitsIn = (statements) =>
  statements.flatMap(({ statement, params }, place) => {
    if (!endsCommit({ statement })) return [];
    const requestId = params.find((param) => /^req_/.test(param));
    return [{ tried: triesByIdEnding.get(requestId.slice(-12)), place }];
  });

async function openShop() {
  const daily = await newKey({ spending_limit: { amount: 12, period: "day" } });
  const { account_id } = daily;
  const monthly = await newKey({ account_id, spending_limit: { amount: 20, period: "month" } });
  const products = [
    await newProduct({ price: 1, stock: 12 }),
    await newProduct({ price: 3, stock: 6 }),
  ];
  return {
    admin: await newAdmin(),
    buyers: [daily, monthly, await newKey({ rate_limit: BUSY })],
    products,
    model: new ShopModel(products),
    requests: [],
    tries: [],
    stragglers: [],
    lastBatch: Promise.resolve(),
  };
}

/** Counts from the newest. */
const nth = (list, n) => list.at(-1 - (n % list.length));

/** Turns an action's numbers into the shop's own keys and ids. */
function requestFor({ operation, idempotencyKey, overMcp: _, ...action }, shop) {
  if (operation === "retry") return nth(shop.requests, action.request);

  const { buyer, product, order, items, ...fields } = action;
  const productId = (n) => nth(shop.products, n).id;
  const request = { operation, idempotencyKey, caller: shop.admin, input: fields };
  if (operation === "revokeApiKey") fields.id = nth(shop.buyers, buyer).id;
  else if (buyer !== undefined) request.caller = nth(shop.buyers, buyer);
  if (product !== undefined) fields.id = productId(product);
  if (order !== undefined) fields.id = nth(shop.model.orders, order)?.id ?? "ord_none";
  fields.items = items?.map(({ product, quantity }) => ({
    product_id: productId(product),
    quantity,
  }));
  shop.requests.push(request);
  return request;
}

async function tryOnce(request, shop, overMcp) {
  const { operation, input, caller, idempotencyKey } = request;
  const options = { key: caller.key, via };
  const { route, body } = overHttp(
    operations.find(({ id }) => id === operation),
    input,
  );
  const args = { ...input, idempotency_key: idempotencyKey };
  const tried = { request, at: Date.now(), verdicts: [] };
  shop.tries.push(tried);
  const answer = await currentTry.run(tried, () =>
    overMcp
      ? rpc("tools/call", { name: operation, arguments: args }, options)
      : send(route, { ...options, body, idempotencyKey }),
  );
  const { result } = answer.body;
  tried.answer = result ? JSON.parse(result.content[0].text) : answer.body;
  return tried;
}

/** Runs a batch when those before it are done, and keeps the model in step with what it did. */
function runJudged(sender, { statements }, proceed, shop) {
  function judge(tried) {
    const verdict = shop.model.judge(tried.request, tried.at);
    tried.verdicts.push(verdict);
    return verdict;
  }
  const batch = shop.lastBatch.then(async () => {
    const commits = commitsIn(statements);
    if (commits.length === 0) return judge(sender) && proceed();

    const results = await proceed().catch((error) => {
      // A group that fails says nothing of any one member.
      if (commits.length === 1) judge(commits[0].tried).committed = false;
      throw error;
    });
    if (commits.length > 1) groupsCommitted++;
    for (const { tried, place } of commits) {
      const verdict = Object.assign(judge(tried), { committed: true });
      tried.applied = JSON.parse(results[place].results[0].json);
      verdict.apply?.(tried.applied);
    }
    return results;
  });
  shop.lastBatch = batch.catch(() => {});
  return batch;
}

async function duringFailures(failures, shop, action) {
  const left = { d1: [...failures.d1], object: [...failures.object] };
  // The limiters answer together, so that the commits which follow arrive together.
  const answering = new Set();
  async function inStep(proceed) {
    const answer = proceed();
    answering.add(answer);
    await Promise.allSettled([answer]);
    await Promise.allSettled(answering);
    return answer;
  }
  const { stop } = interceptStorage((call, proceed) => {
    const tried = call.target === "d1" && currentTry.getStore();
    const unjudged = call.method === "admit" ? () => inStep(proceed) : proceed;
    const run = tried ? () => runJudged(tried, call, proceed, shop) : unjudged;
    const failure = FAILURES[left[call.target].shift()];
    return failure ? failure(run, shop.stragglers) : run();
  });
  return action().finally(stop);
}

async function evictLimiter(caller) {
  const limiter = limiterOf(caller);
  // Only a running object can be evicted.
  await limiter.forgetGrant();
  await evictDurableObject(limiter);
}

async function playRound(round, shop, clock) {
  const { actions, failures, lateCallsLand, evictedBuyer, clockJumpSeconds = 0 } = round;
  // A second after a refusal, commits form groups freely again.
  clock.advance(clockJumpSeconds + 1);
  if (evictedBuyer !== undefined) await evictLimiter(nth(shop.buyers, evictedBuyer));

  await duringFailures(failures, shop, () => {
    const tries = actions.map((action) => {
      const request = requestFor(action, shop);
      return request && tryOnce(request, shop, action.overMcp);
    });
    return Promise.all([...tries, lateCallsLand && land(shop.stragglers)]);
  });
}

/** With storage well again, one more try settles every request that was told to retry. */
async function settle(shop) {
  await land(shop.stragglers);
  for (const { request } of shop.tries.filter(({ answer }) => answer.retryable)) {
    const { answer } = await duringFailures({ d1: [], object: [] }, shop, () =>
      tryOnce(request, shop),
    );
    expect(answer.retryable ?? false).toBe(false);
  }
}

function expectTrueAnswer({ request, verdicts, applied, answer }, { model }) {
  const story = `${request.operation} answered ${JSON.stringify(answer)}`;
  for (const { committed, apply, refusal = "a replay" } of verdicts) {
    if (committed === undefined) continue;
    expect(committed, `${story}, and the model has ${apply ? "a commit" : refusal}`).toBe(!!apply);
  }
  if (answer.outcome === "not_applied") expect(applied, story).toBeUndefined();

  if (answer.meta?.replayed) {
    expect(applied, story).toBeUndefined();
    expect(
      verdicts.map(({ replay }) => replay),
      story,
    ).toContainEqual(answer.data);
  } else if (answer.data) {
    expect(answer.data, story).toEqual(applied);
  } else if (answer.retryable) {
    expect(["SERVICE_UNAVAILABLE", "RESOURCE_BUSY"], story).toContain(answer.error_code);
  } else {
    // A try with no verdict was turned away by the limiter.
    const last = verdicts.at(-1) ?? model.judge(request, Date.now());
    expect(answer, story).toMatchObject({ error_code: last.refusal, outcome: "not_applied" });
  }
}

async function expectSameBooks({ model, products, buyers }) {
  const rows = async (query, ids) => {
    const statement = env.DB.prepare(query.replace("?", "(select value from json_each(?))"));
    return (await statement.bind(JSON.stringify(ids)).all()).results;
  };
  const accounts = buyers.map(({ account_id }) => account_id);

  expect(
    await rows("select id, status, total from orders where account_id in ? order by seq", accounts),
  ).toEqual(model.orders.map(({ id, status, total }) => ({ id, status, total })));

  const events = await rows("select * from events where account_id in ? order by seq", accounts);
  expect(events.map(({ type, order }) => `${type} ${JSON.parse(order).id}`)).toEqual(model.events);

  for (const product of products) expect(await stockOf(product)).toBe(model.stockOf(product.id));

  for (const buyer of buyers) {
    const spend = await rows("select * from daily_spend where api_key_id in ?", [buyer.id]);
    const paid = model.orders.filter(({ caller }) => caller === buyer);
    const days = new Set(paid.map(({ at }) => new Date(at).toISOString().slice(0, 10)));
    expect(Object.fromEntries(spend.map(({ day, amount }) => [day, amount]))).toEqual(
      Object.fromEntries([...days].map((day) => [day, model.spentBy(buyer, "day", day)])),
    );
  }
}

it("keeps the same books as the model, and answers truly, in any history", patience, async () => {
  const clock = stopClock();
  traceRequestIds();
  const agreesWithModel = fc.asyncProperty(histories, async (history) => {
    vi.setSystemTime(START);
    const shop = await openShop();
    for (const round of history) await playRound(round, shop, clock);
    await settle(shop);

    for (const tried of shop.tries) expectTrueAnswer(tried, shop);
    await expectSameBooks(shop);
  });
  // To shrink a failing history takes minutes, so only a long run does it.
  await fc.assert(agreesWithModel, { ...runs(8), endOnFailure: !isLongRun });
  expect(groupsCommitted).toBeGreaterThan(0);
});
