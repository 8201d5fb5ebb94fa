// The pages that need no key, as a person meets them in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { startDevServer } from "./support/dev-server.ts";
import { inspect } from "./support/inspect.ts";

const PHONE = { viewport: { width: 390, height: 844 } };
const DESK = { viewport: { width: 1280, height: 900 } };

test("the public pages", async (t) => {
  const server = await startDevServer({ vars: { RATE_LIMIT: 1000 } });
  t.after(() => server.stop());
  const browser = await launchBrowser(t);
  const { admin, agent } = server.keys;

  async function get(path, key = admin) {
    const response = await fetch(server.url + path, {
      headers: { Authorization: `Bearer ${key}` },
    });
    return (await response.json()).data;
  }

  /** Runs `steps` in a new tab, which may ask no other host and log no error. */
  const inTab = (name, options, steps) =>
    t.test(name, async () => {
      await using page = await browser.newPage({ baseURL: server.url, ...options });
      page.setDefaultTimeout(15_000);
      const faults = [];
      page.on("console", (message) => {
        // Chromium itself logs the refusals and lost answers that these tests ask for.
        const isAskedFor =
          message.text().startsWith("Failed to load resource") &&
          !/\.(js|css|ico)$/.test(message.location().url);
        if (message.type() === "error" && !isAskedFor) faults.push(message.text());
      });
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (sent) => sent.url().startsWith(server.url) || faults.push(sent.url()));
      await steps(page);
      assert.deepEqual(faults, []);
    });

  const looks = {
    phone: PHONE,
    "phone-dark": { ...PHONE, colorScheme: "dark" },
    desk: DESK,
    "desk-dark": { ...DESK, colorScheme: "dark" },
  };
  for (const [look, options] of Object.entries(looks)) {
    await inTab(`are readable and accessible: ${look}`, options, async (page) => {
      for (const path of ["/", "/docs", "/errors", "/errors/insufficient-stock", "/mcp", "/oops"]) {
        await page.goto(path);
        await inspect(page, look + path.replaceAll("/", "-"));
      }
      await open(page, "createOrder", agent);
      await send(page);
      await inspect(page, `${look}-refused`);
      await press(page, "Fill in the example");
      await send(page);
      await inspect(page, `${look}-order`);
      assert.deepEqual(await page.locator("#answer pre").first().evaluate(brokenWords), []);
    });
  }

  await inTab("fit a phone, all of them, and prefill nothing", PHONE, async (page) => {
    for (const list of ["/docs", "/errors"]) {
      await page.goto(list);
      const links = await page.locator(".rows a").evaluateAll((all) => all.map(({ href }) => href));
      assert.ok(links.length > 20);
      for (const link of links) {
        await page.goto(link);
        await inspect(page, `all${new URL(link).pathname.replaceAll("/", "-")}`);
        for (const field of await page.locator("[data-field]").all()) {
          assert.equal(await field.inputValue(), "", link);
        }
      }
    }
  });

  await inTab("use a new key after each settled write", DESK, async (page) => {
    const [{ id, stock }] = await get("/products?sku=DEMO-NOTEBOOK");
    await open(page, "adjustStock", admin, { id, delta: "25" });
    assert.equal((await send(page)).data.stock, stock + 25);
    assert.equal((await send(page)).data.stock, stock + 50);

    await page.getByRole("button", { name: "Send" }).dblclick({ delay: 200 });
    await page.locator("#answer .notice").waitFor();
    assert.equal((await get(`/products/${id}`)).stock, stock + 75);
  });

  await inTab("keep a key until the outcome is known", PHONE, async (page) => {
    const count = async () => (await get("/orders?limit=100", agent)).length;
    const before = await count();
    await open(page, "createOrder", agent);
    await press(page, "Fill in the example");
    await page.route("/orders", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, "Send");
    await page.getByText("No answer came").waitFor();

    await page.reload();
    await page.getByText("may or may not have been applied").waitFor();
    await inspect(page, "phone-unsettled");

    // A proxy's page, a time-out and a refusal at the door say nothing of the first try.
    await page.route("/orders", (route) => route.fulfill({ status: 502, body: "Bad gateway" }), {
      times: 1,
    });
    await press(page, "Send again");
    await page.getByText("No answer came").waitFor();
    const json = { error_code: "SERVICE_UNAVAILABLE", detail: "Too slow.", outcome: "unknown" };
    await page.route("/orders", (route) => route.fulfill({ status: 503, json }), { times: 1 });
    assert.equal((await send(page)).outcome, "unknown");
    await page.getByLabel("API key").fill("eo_mistyped");
    assert.equal((await send(page)).status, 401);

    await page.getByLabel("API key").fill(agent);
    assert.equal((await send(page)).meta.replayed, true);
    assert.equal(await count(), before + 1);
    assert.equal((await send(page)).meta.replayed, undefined);
    assert.equal(await count(), before + 2);
  });

  await inTab("let a person give up on an unsettled write", DESK, async (page) => {
    await open(page, "createAccount", admin, { name: "First" });
    await page.route("/accounts", (route) => route.abort(), { times: 1 });
    await press(page, "Send");
    await press(page, "Forget it, and start another request");
    await fill(page, { name: `O'Brien <b>"& sons"</b>` });
    assert.equal((await send(page)).data.name, `O'Brien <b>"& sons"</b>`);
  });

  await inTab("store nothing made up when an order is shipped", DESK, async (page) => {
    const [{ id }] = await get("/orders");
    await open(page, "confirmOrder", admin, { id });
    await send(page);
    await open(page, "shipOrder", admin, { id });
    const { data } = await send(page);
    assert.deepEqual([data.status, data.tracking_number], ["shipped", null]);
  });

  await inTab("issue an example key that can buy", DESK, async (page) => {
    const [{ id }] = await get("/accounts");
    await open(page, "createApiKey", admin, { id });
    await press(page, "Fill in the example");
    const { name, secret } = (await send(page)).data;
    assert.equal(name, "Purchasing agent");
    await open(page, "createOrder", secret);
    await press(page, "Fill in the example");
    assert.equal((await send(page)).data.status, "pending");
  });

  await inTab("show the units of a price, and send it as typed", DESK, async (page) => {
    const fields = { sku: "CUP", name: "Cup", price: "25.00", stock: "1" };
    await open(page, "createProduct", admin, fields);
    assert.ok(await page.locator("#field-price-hint", { hasText: "minor units" }).isVisible());
    assert.equal((await send(page)).errors[0].field, "price");

    await open(page, "listProducts", agent, { q: "desk lamp" });
    assert.equal((await send(page)).data[0].sku, "DEMO-LAMP");
    assert.ok(await page.locator("li", { hasText: /^price .*minor units/ }).isVisible());
  });

  await inTab("link an error's type to its advice", DESK, async (page) => {
    const [{ id }] = await get("/products?sku=DEMO-LAMP");
    await open(page, "createOrder", agent, { product_id: id, quantity: "4" });
    const { type } = await send(page);
    await page.locator(`#answer pre a[href="${type}"]`).click();
    assert.equal(await page.locator("h1").innerText(), "Insufficient stock");
    assert.match(await page.locator(".rows").innerText(), /quantity/);
  });

  await inTab("lead on from an address that has no page", DESK, async (page) => {
    for (const [path, status] of [
      ["/mcp", 405],
      ["/doc", 404],
      ["/orders/quote", 405],
    ]) {
      assert.equal((await page.goto(path)).status(), status);
      const toConsole = page.getByRole("link", { name: "Open the console" });
      assert.equal(await toConsole.getAttribute("href"), "/console");
      await page.getByRole("link", { name: "Read the reference" }).click();
      await page.getByRole("link", { name: "Place an order" }).waitFor();
    }
  });
});

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function fill(page, fields) {
  for (const [name, value] of Object.entries(fields)) await page.fill(`#field-${name}`, value);
}

async function open(page, operation, key, fields = {}) {
  await page.goto(`/docs/${operation}`);
  await page.getByLabel("API key", { exact: true }).fill(key);
  await fill(page, fields);
}

/** The answer, as the page shows it. */
async function send(page) {
  await page.getByRole("button", { name: /^Send/ }).click();
  return JSON.parse(await page.locator("#answer > pre").textContent());
}

/** Runs in the page: the words of an element that are spread over two lines. */
function brokenWords(element) {
  const range = document.createRange();
  const texts = [element, ...element.children]
    .flatMap(({ childNodes }) => [...childNodes])
    .filter((node) => node instanceof Text);
  return texts.flatMap((text) =>
    [...text.data.matchAll(/[\w-]+/g)].flatMap(({ 0: word, index }) => {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return range.getClientRects().length > 1 ? word : [];
    }),
  );
}
