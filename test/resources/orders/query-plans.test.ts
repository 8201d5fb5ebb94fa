import { expect, it } from "vitest";
import { newProduct, order } from "../../shop/shop.ts";
import { newAdmin } from "../../support/calls.ts";
import { runCron } from "../../support/cron.ts";
import { must } from "../../support/http.ts";
import { newKey } from "../../support/keys.ts";
import { plansOf, scansIn } from "../../support/query-plans.ts";

it.each([
  ["buyer", "orders?", "orders_by_account"],
  ["buyer", "orders?status=pending", "orders_by_account_and_status"],
  ["buyer", "orders?reference=R", "orders_by_reference"],
  ["buyer", "orders?reference=R&status=pending", "orders_by_reference"],
  ["admin", "orders?status=pending", "orders_by_status"],
  ["admin", "orders?account_id=ACCOUNT", "orders_by_account"],
  ["admin", "orders?account_id=ACCOUNT&status=pending", "orders_by_account_and_status"],
  ["admin", "orders?reference=R", "orders_by_reference"],
  ["admin", "orders?reference=R&status=pending&account_id=ACCOUNT", "orders_by_reference"],
  ["buyer", "products?", "products_by_active"],
  ["buyer", "products?sku=A", "products_by_sku"],
  ["buyer", "events?", "events_by_account"],
  ["admin", "accounts/ACCOUNT/keys?", "api_keys_by_account"],
])("as %s, %s follows %s, on later pages too", async (role, query, index) => {
  const caller = role === "admin" ? await newAdmin() : await newKey();
  await order(caller, await newProduct());
  const route = `GET /${query.replace("ACCOUNT", caller.account_id)}`;
  const [{ id }] = await must(route.replace(/\?.*/, ""), caller);

  for (const page of [route, `${route}&cursor=${id}`]) {
    const plans = await plansOf(() => must(page, caller));
    expect(plans.join("\n")).toContain(`INDEX ${index} (`);
    expect(scansIn(plans)).toEqual([]);
    if (index !== "orders_by_reference") expect(plans.join()).not.toContain("TEMP B-TREE");
  }
});

it("sweeps idempotency keys by their index", async () => {
  expect((await plansOf(runCron)).join()).toContain("idempotency_keys_by_expiry (expires_at<?)");
});
