import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { foldForSearch, searchWords } from "../../../src/resources/products/search.ts";
import { newProduct } from "../../shop/shop.ts";
import { interceptStorage } from "../../support/faults.ts";
import { send } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";

const run = (sql, ...params) =>
  env.DB.prepare(sql)
    .bind(...params)
    .run<{ id: string }>();

/** Adds products 1 to `count` in plain SQL, as an operator would. `name` and `active` may use `i`. */
const importProducts = (count, name, active = "true") =>
  run(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
    insert into products (id, sku, name, search_name, active, price, currency, stock, created_at, updated_at)
    select printf('00000000-0000-4000-8000-%012d', i), 'SKU-' || i, ${name}, ${name}, ${active},
      1, 'USD', 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z' from n`);
/** The blocks go first, or a trigger would rewrite one for every product. */
async function removeProducts() {
  await run("delete from product_name_blocks");
  await run("delete from products");
}
// Later files share the database, and would be slowed by so many.
afterAll(removeProducts);

const idOf = (i) => `00000000-0000-4000-8000-${String(i).padStart(12, "0")}`;

const callers = {
  buyer: await newKey(),
  merchant: await newKey({ scopes: ["products:read", "products:write"] }),
};

async function search(who, query) {
  const { status, body } = await send(`GET /products?${new URLSearchParams(query)}`, callers[who]);
  expect(status).toBe(200);
  return { ids: body.data.map(({ id }) => id), cursor: body.meta.next_cursor };
}

async function allPages(who, q, limit) {
  let page = await search(who, { q, limit });
  const ids = [...page.ids];
  while (page.cursor) {
    expect(page.ids).toHaveLength(limit);
    page = await search(who, { q, limit, cursor: page.cursor });
    ids.push(...page.ids);
  }
  return ids;
}

async function plainScan(who, q) {
  const { results } = await run(
    `select id from products where (active or ?1)
     and not exists (select 1 from json_each(?2) where instr(search_name, value) = 0)
     order by seq desc`,
    who === "merchant",
    JSON.stringify(searchWords(q)),
  );
  return results.map(({ id }) => id);
}

/** What D1 counts for `action`, over all its trips. */
async function usageOf(action) {
  const usage = { read: 0, written: 0 };
  const { stop } = interceptStorage(async ({ target }, proceed) => {
    const results = await proceed();
    for (const { meta } of target === "d1" ? results : []) {
      usage.read += meta.rows_read;
      usage.written += meta.rows_written;
    }
    return results;
  });
  await action().finally(stop);
  return usage;
}

it("finds what a plain scan finds, whatever has happened to the products", async () => {
  const pieces = fc.constantFrom(
    "a",
    "b",
    "ab",
    "1",
    "0",
    "é",
    "ß",
    "茶",
    "🍵",
    '"',
    "\\",
    "%",
    " ",
  );
  const text = (maxLength) => fc.string({ unit: pieces, minLength: 1, maxLength });
  const name = text(8).map((rest) => `x${rest}`);
  const inSql = (sql) =>
    fc.tuple(name, fc.integer({ min: 1, max: 40 })).map(([to, i]) => () => {
      const folded = foldForSearch(to).replace(" ", "\n");
      return run(`with given(name, id) as (select ?, ?) ${sql}`, folded, idOf(i));
    });
  const isGiven = "id = (select id from given)";
  const change = fc.oneof(
    name.map((name) => () => newProduct({ name })),
    fc.tuple(fc.integer({ min: 41, max: 60 }), fc.record({ name, active: fc.boolean() })).map(
      ([i, body]) =>
        () =>
          asAdmin(`PATCH /products/${idOf(i)}`, body),
    ),
    inSql(`update products set search_name = (select name from given) where ${isGiven}`),
    inSql(`update products set active = not active where ${isGiven}`),
    inSql(`delete from products where ${isGiven}`),
    // A row that REPLACE pushes out fires no trigger, so its line stays behind.
    inSql(`replace into products (seq, id, sku, name, search_name, price, currency, stock, created_at, updated_at)
      select seq, id, sku, name, (select name from given), price, currency, stock, created_at, updated_at
      from products where ${isGiven}`),
  );
  const query = fc.tuple(
    fc.constantFrom("buyer", "merchant"),
    text(3),
    fc.integer({ min: 3, max: 30 }),
  );

  await importProducts(60, "substr('AB A1 B0 茶A', i % 9 + 1, i % 5 + 1)", "i % 7 > 0");
  // Spread out, so that a search crosses many blocks and their edges.
  await run("update products set seq = -seq");
  await run("update products set seq = -seq * 128 + seq % 3");
  await fc.assert(
    fc.asyncProperty(
      fc.array(change, { maxLength: 4 }),
      query,
      async (changes, [who, q, limit]) => {
        for (const apply of changes) await apply();
        expect(await allPages(who, q, limit)).toEqual(await plainScan(who, q));
      },
    ),
    { seed: 15, numRuns: 80, endOnFailure: true },
  );
});

it("fills the page when a match is withdrawn in the middle of the search", async () => {
  const q = crypto.randomUUID();
  const [oldest, middle, newest] = [
    await newProduct({ name: q }),
    await newProduct({ name: q }),
    await newProduct({ name: q }),
  ];
  const { stop } = interceptStorage(async ({ statements }, proceed) => {
    const results = await proceed();
    if (statements?.some(({ statement }) => statement.includes("product_name_blocks"))) {
      await run("update products set active = false where id = ?", newest.id);
    }
    return results;
  });
  const first = await search("buyer", { q, limit: 1 }).finally(stop);
  expect(first.ids).toEqual([middle.id]);
  expect((await search("buyer", { q, cursor: first.cursor })).ids).toEqual([oldest.id]);
});

it("writes no row of the index for a change of stock or price, or for the same name", async () => {
  const { id } = await newProduct();
  const { meta } = await run(
    "update products set stock = 1, price = 1, search_name = search_name where id = ?",
    id,
  );
  expect(meta.rows_written).toBe(1);
});

describe("among 100,000 products", () => {
  beforeAll(async () => {
    await removeProducts();
    await importProducts(
      100_000,
      `iif(i % 2, 'RED MUG 緑茶', 'BLUE LAMP 紅茶') || ' BANANA, STEEL SIZE ' || i
        || iif(i = 1, ' ANTIQUE', '') || iif(i % 4001 = 0, ' SIGNED', '') || iif(i % 5, '', ' OLD')`,
      "i % 5 > 0",
    );
    // Or the first searches would have to fold these names.
    await run("update products set folded_sku = lower(sku)");
  }, 120_000);

  it.each([
    ["an absent word", "teapot", 0],
    ["an absent letter", "y", 0],
    ["an absent pair of letters", "ez", 0],
    ["an absent word of common parts", "bananana", 0],
    ["an absent word in a script without spaces", "茶緑", 0],
    ["two common words that never meet", "red lamp", 0],
    ["a word of withdrawn products alone", "old", 0],
    ["a common word", "steel", 20],
    ["a common letter", "e", 20],
    ["a common word in a script without spaces", "緑茶", 20],
    ["a common word beside the oldest product's", "steel antique", 1],
    ["a common word beside a scattered one", "steel signed", 20],
    ["a number", "77777", 1],
    ["many words", "red mug 緑茶 banana, steel size ban ana tee siz", 20],
    ["many words and an absent one", `${[..."redmugbanstliz0123456789"].join(" ")} y`, 0],
  ])("reads at most 1,000 rows for %s, on any page", async (_, q, found) => {
    for (const who of ["buyer", "merchant"]) {
      const expected = await plainScan(who, q);
      if (who === "buyer") expect(expected.slice(0, 20)).toHaveLength(found);
      const { cursor } = await search(who, { q });

      const after = idOf(50_000);
      for (const [start, rest] of [
        [{}, expected],
        [{ cursor: after }, expected.filter((id) => id < after)],
        ...(cursor ? [[{ cursor }, expected.slice(20)]] : []),
      ] as [object, string[]][]) {
        const { read } = await usageOf(async () => {
          expect((await search(who, { q, ...start })).ids).toEqual(rest.slice(0, 20));
        });
        expect(read).toBeGreaterThan(0);
        expect(read).toBeLessThanOrEqual(1000);
      }
    }
  });
});
