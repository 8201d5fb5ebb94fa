// A merchant's and an owner's work in /console, in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { consoleTab } from "./support/console.ts";
import { startDevServer } from "./support/dev-server.ts";

const LOOKS = {
  desk: { viewport: { width: 1280, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, colorScheme: "dark" },
};

test("the console", async (t) => {
  const server = await startDevServer({ vars: { RATE_LIMIT: 1000 } });
  t.after(() => server.stop());
  const browser = await launchBrowser(t);
  const url = /^Console +(\S+)/m.exec(server.output)[1];

  async function api(key, path, body?) {
    const response = await fetch(server.url + path, {
      method: body ? "POST" : "GET",
      headers: {
        Authorization: `Bearer ${key}`,
        "Content-Type": "application/json",
        "Idempotency-Key": crypto.randomUUID(),
      },
      body: JSON.stringify(body),
    });
    return response.json();
  }

  for (const [look, options] of Object.entries(LOOKS)) {
    const teapot = `Teapot for a ${look}`;
    const stored = async () => (await api(server.keys.admin, `/products?sku=${look}`)).data[0];

    await t.test(`a merchant runs the shop: ${look}`, async () => {
      const who = { url, key: server.keys.admin, name: `${look}-merchant` };
      const { page, click, fill, sees, check } = await consoleTab(browser, who, options);

      await click("Products", "Add a product");
      await fill({ SKU: look, Name: teapot, Description: "W".repeat(300), Price: "1.234" });
      await click("Add a product");
      await sees(/read in two ways.*Fill this in/);
      await fill({ Price: "1,234.50", Stock: "5" });
      await click("Add a product", "Edit");
      await fill({ Price: "19,99", Description: "" });
      await click("Save");
      for (const _ of [1, 2]) {
        await click("Add or remove stock");
        await fill({ "Change in stock": "25" });
        await click("Add or remove stock");
      }
      await page.goBack();
      await fill({ "Change in stock": "25" });
      await click("Add or remove stock");
      await sees(/counted once/);
      assert.partialDeepStrictEqual(await stored(), { price: 1999, stock: 55, description: null });

      const [lamp] = (await api(server.keys.admin, "/products?sku=DEMO-LAMP")).data;
      await click("Orders", "Place an order");
      await fill({
        Product: `${teapot} · ${look} · $19.99, 55 in stock`,
        Quantity: "2",
        Reference: `PO-${look}`,
      });
      await click("Add a line");
      await fill({
        Product: `Brass desk lamp · DEMO-LAMP · $89.00, ${lamp.stock} in stock`,
        Quantity: "9",
        Country: "United States",
      });
      await click("Place an order");
      await sees(/Postal code \(optional\) Fill this in/);
      await fill({ "Postal code": "94107", "Highest total": "10" });
      await click("Place an order");
      await sees(/At most \d are available/);
      await fill({ Quantity: "1" });
      await click("Place an order");
      await sees(/costs \$128\.98, which is over its “Highest total” of \$10\.00/);
      await fill({ "Highest total": "" });
      await click("Check the price");
      await sees(/Total \$128\.98/);

      // The order is placed, and its answer is lost on the way.
      await page.route(
        "**/do/createOrder*",
        async (route) => {
          await route.fetch({ maxRedirects: 0 });
          const body = '<link rel="icon" href="data:,">Lost';
          await route.fulfill({ contentType: "text/html", body });
        },
        { times: 1 },
      );
      await page.getByRole("button", { name: "Place an order" }).click();
      await page.getByText("Lost").waitFor();
      await page.reload();
      await check();
      await sees(/counted once/);
      assert.equal((await stored()).stock, 53);

      await click("Home");
      await sees(/Orders to confirm/);
      await click(`PO-${look}`, "Confirm", "Home");
      await sees(/Orders to ship/);
      await click(`PO-${look}`, "Ship");
      await sees(/cannot be undone/);
      await click("Ship", "Orders");
      await fill({ Status: "Shipped" });
      await click("Filter");
      await sees(new RegExp(`PO-${look} Shipped`));
      const { data } = await api(server.keys.admin, `/orders?reference=PO-${look}`);
      assert.equal(data[0].tracking_number, null);

      await click("Accounts", "Open an account");
      await fill({ Name: "Corner café" });
      await click("Open an account", "Issue an API key");
      await fill({ Name: "Buyer", Expires: "2099-01-01T12:00" });
      await page.getByLabel("Place and cancel orders").check();
      await click("Issue an API key", "Continue");
      await sees(/Corner café.*Buyer Active \$0\.00 this month No limit Jan 1, 2099, 12:00 PM UTC/);
      await click("Close account", "Close account", "Events", "Order created");
      await click("Tasks", "Webhook", "Your key", "Sign out");
    });

    await t.test(`an owner looks after an agent: ${look}`, async () => {
      const who = { url, key: server.keys.owner, name: `${look}-owner` };
      const { page, click, fill, sees, field } = await consoleTab(browser, who, options);
      const name = `Assistant at a ${look}`;

      await click("API keys", "Issue an API key");
      await fill({ Name: name, Amount: "20", Per: "Day" });
      await page.getByLabel("Place and cancel orders").check();
      await click("Issue an API key");
      const secret = await field("New key").inputValue();
      await page.reload();
      assert.equal(await field("New key").inputValue(), secret);

      const order = { product_id: (await stored()).id, quantity: 3 };
      const { approval_url } = await api(secret, "/orders", order);
      const linked = { ...who, url: approval_url, name: `${look}-approval` };
      const approval = await consoleTab(browser, linked, options);
      await approval.sees(new RegExp(`${name} asks to spend \\$59\\.97.*3 × ${teapot}`));
      await approval.click("Approve");
      assert.equal((await api(secret, "/orders", order)).data.total, 5997);

      await api(secret, "/orders", order);
      await click("Home", `${name} asks to spend $59.97`, "Deny", "Approvals", "API keys");
      await sees(new RegExp(`${name} Active \\$59\\.97 today, over budget \\$20\\.00 a day`));
      await click(name, "Edit", "Go back", "Revoke", "Revoke");
      assert.equal((await api(secret, "/me")).status, 401);
    });
  }
});
