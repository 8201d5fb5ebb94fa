// Changes the tables, generates a migration, and applies it to a local D1 that holds rows.
import assert from "node:assert/strict";
import { cpSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { unstable_splitSqlQuery } from "wrangler";
import { withLocalDatabase } from "../scripts/local-database.ts";
import { generateMigration } from "../scripts/migrations/generate.ts";
import { copyProject } from "./support/copy-project.ts";
import { ROOT, run, start } from "./support/processes.ts";

const ACCESS = "src/core/access/tables.ts";
const ORDERS = "src/resources/orders/tables.ts";
const PRODUCTS = "src/resources/products/tables.ts";
const NOTES = "src/resources/notes/tables.ts";

const SHOP_ROWS = `
insert into accounts (id, name, created_at) values ('a1', 'One', 't'), ('a2', 'Two', 't'), ('a3', 'Gone', 't');
delete from accounts where id = 'a3';
insert into api_keys (id, account_id, secret_hash, name, scopes, created_at) values ('k1', 'a1', 'h', 'Key', '[]', 't');
insert into daily_spend (api_key_id, day, amount) values ('k1', 'd', 5);
insert into products (id, sku, name, search_name, price, currency, stock, created_at, updated_at)
  values ('p1', 'MUG', 'Mug', 'mug', 5, 'USD', 9, 't', 't');
insert into orders (id, account_id, api_key_id, status, items, quantity, total, currency, reference, created_at, updated_at)
  values ('o1', 'a1', 'k1', 'pending', '[]', 1, 5, 'USD', 'PO-1', 't', 't');`;

function newProject() {
  const project = copyProject();
  cpSync(join(ROOT, "drizzle.config.ts"), join(project, "drizzle.config.ts"));
  const read = (path) => readFileSync(join(project, path), "utf8");
  const files = (pattern) => globSync(pattern, { cwd: project }).sort();
  const applied = new Set();
  return {
    project,
    read,
    contents: () => files("migrations/**/*.*").map((path) => [path, read(path)]),
    command: (...args) => run(["node", "scripts/db-generate.ts", ...args], { cwd: project }),
    generate() {
      const { path, warnings } = generateMigration({ project });
      return { sql: readFileSync(path, "utf8"), warnings: warnings.join("\n") };
    },
    byHand: (sql) => writeFileSync(generateMigration({ project, custom: true }).path, sql),
    edit(path, from, to) {
      assert.ok(read(path).includes(from), `${path} lacks ${from}`);
      writeFileSync(join(project, path), read(path).replace(from, to));
    },
    declare(tables) {
      mkdirSync(join(project, NOTES, ".."), { recursive: true });
      const imports = `import { sql } from "drizzle-orm";
        import { check, index, integer, sqliteTable, sqliteView, text, uniqueIndex } from "drizzle-orm/sqlite-core";
        import { accounts, apiKeys } from "../../core/access/tables.ts";\n`;
      writeFileSync(join(project, NOTES), imports + tables);
    },
    /** Gives `use` a local D1 that has had the migrations so far, and holds the shop's rows. */
    onD1(use) {
      const database = { binding: "DB", database_id: "test" };
      return withLocalDatabase({ database, stateFolder: join(project, "state") }, async (d1) => {
        const exec = (sql) => d1.batch(unstable_splitSqlQuery(sql).map((it) => d1.prepare(it)));
        const rows = async (sql) => (await d1.prepare(sql).all()).results;
        async function migrate() {
          for (const path of files("migrations/*.sql")) {
            if (!applied.has(path)) await exec(read(path));
            applied.add(path);
          }
        }
        const dump = (...tables) => Promise.all(tables.map((it) => rows(`select * from ${it}`)));
        await migrate();
        await exec(SHOP_ROWS);
        await use({ exec, rows, dump, migrate });
      });
    },
  };
}

async function assertRefused(shop, reason, ...args) {
  const before = shop.contents();
  const { status, output } = await shop.command(...args);
  assert.match(output, reason);
  assert.equal(status, 1);
  assert.deepEqual(shop.contents(), before);
}

test("the command says when there is nothing to do, and takes its options", async () => {
  const shop = newProject();
  const before = shop.contents();
  const { status, stdout } = await shop.command("--check");
  assert.deepEqual([status, stdout, shop.contents()], [0, "No schema changes\n", before]);
  assert.match((await shop.command("--custom", "--name", "fill")).stdout, /\d{4}_fill\.sql/);

  shop.edit(ORDERS, "reference: text(),", "reference: text(), note: text(),");
  await assertRefused(shop, /lags behind/, "--check");
  await assertRefused(shop, /--name takes/, "--name=../x");
  const [path] = /migrations.\d{4}_note\.sql/.exec((await shop.command("--name=note")).stdout);
  assert.equal(shop.read(path), "ALTER TABLE `orders` ADD `note` text;\n");
  assert.equal(generateMigration({ project: shop.project }), undefined);
});

test("a rebuild leaves new columns empty, and keeps indexes and checks", async () => {
  const shop = newProject();
  await shop.onD1(async ({ exec, rows, dump, migrate }) => {
    const [[order], [product]] = await dump("orders", "products");
    shop.edit(
      ORDERS,
      "quantity: integer().notNull()",
      "note: text(), quantity: integer().default(1)",
    );
    shop.edit(
      PRODUCTS,
      "description: text()",
      `description: text().notNull().default("it's; new")`,
    );
    shop.edit(PRODUCTS, "sql`stock >= 0`", `sql\`\${table.stock} >= 0\``);
    assert.match(shop.generate().warnings, /each null in products.description/);
    await migrate();

    assert.deepEqual(await dump("orders", "products"), [
      [{ ...order, note: null }],
      [{ ...product, description: "it's; new" }],
    ]);
    await assert.rejects(exec("update products set stock = -1"), /stock_is_not_negative/);
    const [bySku, byReference] = await rows(
      "select sql from sqlite_master where name in ('products_by_sku', 'orders_by_reference') order by name desc",
    );
    assert.match(bySku.sql, /UNIQUE.*\(lower\("sku"\)\)/);
    assert.match(byReference.sql, /WHERE reference is not null/);
  });
});

test("rebuilding parents keeps every child, counter and hand-written object", async () => {
  const shop = newProject();
  shop.declare(`
    export const notes = sqliteTable("notes", {
      id: integer().primaryKey({ autoIncrement: true }),
      account: text().notNull().references(() => accounts.id, { onDelete: "cascade" }),
      key: text().references(() => apiKeys.id, { onDelete: "set null" }),
      parent: integer().references(() => notes.id, { onDelete: "cascade" }),
      data: text(),
      kind: text().generatedAlwaysAs(sql\`data ->> 'kind'\`),
    }, (t) => [
      uniqueIndex("notes_by_kind").on(sql\`coalesce(\${t.data}, 'a,b')\`, t.account),
      check("short", sql\`length(\${t.data}) < 20\`),
    ]);`);
  shop.generate();
  shop.byHand(`
    CREATE TABLE tags (note integer REFERENCES Notes ON DELETE CASCADE, tag text COLLATE NOCASE) STRICT;
    CREATE TABLE audit (what text);
    CREATE VIRTUAL TABLE search USING fts5(name);
    CREATE INDEX accounts_by_name ON accounts (name DESC);
    CREATE VIEW names AS SELECT name FROM accounts;
    CREATE TRIGGER opened AFTER INSERT ON accounts BEGIN INSERT INTO audit VALUES (new.id); END;
    CREATE TRIGGER untagged AFTER DELETE ON tags BEGIN INSERT INTO audit VALUES (old.tag); END;`);
  await shop.onD1(async ({ exec, rows, dump, migrate }) => {
    await exec(`insert into notes (account, key, parent, data)
      values ('a1', 'k1', null, '{"kind":"x"}'), ('a2', 'k1', 1, null);
      insert into tags values (2, 'red')`);
    const state = () =>
      dump(
        ...["accounts", "api_keys", "orders", "daily_spend", "notes", "tags", "audit", "names"],
        "sqlite_sequence order by name",
        "(select type, name from sqlite_master order by name)",
      );
    const before = await state();
    shop.edit(ACCESS, "name: text().notNull(),", 'name: text().notNull().default("Account"),');
    shop.edit(ACCESS, "name: text().notNull(),", 'name: text().notNull().default("Key"),');
    shop.generate();
    await migrate();
    assert.deepEqual(await state(), before);

    await exec("insert into accounts (id, created_at) values ('a4', 't')");
    assert.deepEqual(await rows("select seq, name from accounts where id = 'a4'"), [
      { seq: 4, name: "Account" },
    ]);
    await exec("delete from accounts where id = 'a2'");
    assert.deepEqual((await dump("audit"))[0].slice(-2), [{ what: "a4" }, { what: "red" }]);
    await assert.rejects(exec("delete from accounts where id = 'a1'"), /FOREIGN KEY/);
  });
});

test("rebuilding api_keys does not read every order for each key", async () => {
  const shop = newProject();
  await shop.onD1(async ({ exec }) => {
    const upTo = (last) =>
      `with recursive n(i) as (select 2 union all select i + 1 from n limit ${last})`;
    await exec(`${upTo(500)} insert into api_keys (id, account_id, secret_hash, name, scopes, created_at)
        select 'k' || i, 'a1', i, '', '', '' from n;
      ${upTo(2000)} insert into orders (id, account_id, api_key_id, status, items, quantity, total, currency, created_at, updated_at)
        select 'o' || i, 'a1', 'k1', '', '', 1, 1, '', '', '' from n`);
    shop.edit(ACCESS, 'text("revoked_at")', 'text("revoked_at").default("")');
    const results = await exec(shop.generate().sql);
    const rowsRead = results.reduce((sum, { meta }) => sum + meta.rows_read, 0);
    assert.ok(rowsRead < 50_000, `${rowsRead} rows were read`);
  });
});

test("added columns keep their foreign key's action, and may have any default", async () => {
  const shop = newProject();
  await shop.onD1(async ({ exec, rows, migrate }) => {
    const payer = 'payer: text().references(() => accounts.id, { onDelete: "set null" }),';
    shop.edit(ORDERS, "reference: text(),", `reference: text(), ${payer}`);
    const year = "year: text().notNull().default(sql`(strftime('%Y', '2020-01-01'))`),";
    shop.edit(PRODUCTS, "description: text(),", `description: text(), ${year}`);
    assert.match(shop.generate().warnings, /rebuilds products\./);
    await migrate();
    await exec("update orders set payer = 'a2'; delete from accounts where id = 'a2'");
    assert.deepEqual(await rows("select payer, year from orders, products"), [
      { payer: null, year: "2020" },
    ]);
  });
});

test("dropping a parent keeps the rows of its former children", async () => {
  const shop = newProject();
  const notes = (more) => `export const notes = sqliteTable("notes", { body: text(), ${more} });`;
  shop.declare(`export const books = sqliteTable("books", { id: integer().primaryKey() });
    ${notes('book: integer().references(() => books.id, { onDelete: "cascade" })')}`);
  shop.generate();
  await shop.onD1(async ({ exec, dump, migrate }) => {
    await exec("insert into books values (1); insert into notes values ('Hello', 1)");
    shop.declare(notes(""));
    assert.match(shop.generate().warnings, /deletes the table books.*\n.*column notes\.book/);
    await migrate();
    assert.deepEqual(await dump("notes"), [[{ body: "Hello" }]]);
  });
});

test("NOT NULL with no default needs a migration that fills the column", async () => {
  const shop = newProject();
  await shop.onD1(async ({ rows, migrate }) => {
    shop.edit(PRODUCTS, "description: text(),", "description: text().notNull(),");
    await assertRefused(shop, /products\.description is NOT NULL with no default.*--custom/);
    shop.byHand("UPDATE products SET description = name WHERE description IS NULL;");
    shop.generate();
    await migrate();
    assert.deepEqual(await rows("select description from products"), [{ description: "Mug" }]);
  });
});

test("a new rule that real rows break stops the migration whole", async () => {
  const shop = newProject();
  await shop.onD1(async ({ dump, migrate }) => {
    const before = await dump("accounts", "orders", "sqlite_master");
    shop.edit(ACCESS, "name: text().notNull(),", "name: text(),");
    shop.edit(ORDERS, "reference: text(),", "reference: text().references(() => accounts.id),");
    assert.match(shop.generate().warnings, /breaks the foreign key from reference to accounts/);
    // Local D1 reports a failure at the commit only as an internal error.
    await assert.rejects(migrate(), /FOREIGN KEY|internal error/);
    assert.deepEqual(await dump("accounts", "orders", "sqlite_master"), before);
  });
});

test("a rename is refused with no terminal, and asked about with one", async () => {
  const shop = newProject();
  const notes = (table, column) => `export const notes = sqliteTable("${table}",
    { id: integer().primaryKey({ autoIncrement: true }), ${column} });`;
  shop.declare(notes("notes", "body: text().unique()"));
  shop.generate();
  await shop.onD1(async ({ exec, dump, migrate }) => {
    await exec("insert into notes (body) values ('Hello')");
    shop.declare(notes("memos", 'words: text().unique().default("")'));
    await assertRefused(shop, /rename.*in a terminal/);

    const terminal = start(["script", "-qec", "node scripts/db-generate.ts", "/dev/null"], {
      cwd: shop.project,
      stdin: "pipe",
    });
    for (const question of [/rename table/, /rename column/]) {
      await terminal.waitFor(question);
      terminal.stdin.write("\x1b[B\r");
    }
    assert.equal(await terminal.ended, 0, terminal.output);
    await migrate();
    assert.deepEqual(await dump("memos"), [[{ id: 1, words: "Hello" }]]);
  });
});

const REFUSALS = {
  "a new required column": { add: "code: text().notNull()", reason: /products\.code is NOT NULL/ },
  "one default for a unique column": {
    add: 'code: text().default("x").unique()',
    reason: /UNIQUE constraint failed: products\.code/,
  },
  "a default that breaks its check": {
    add: "size: integer().default(0)",
    rule: 'check("sized", sql`size > 0`)',
    reason: /default that breaks CONSTRAINT "sized"/,
  },
  "a check on no column": { rule: 'check("x", sql`"nothing" > 0`)', reason: /no such column/ },
  "a foreign key to a column that is not unique": {
    add: "twin: text().references(() => products.name)",
    reason: /foreign key mismatch/,
  },
  "more columns than D1 takes": {
    add: Array.from({ length: 100 }, (_, n) => `c${n}: text()`).join(),
    reason: /too many columns/,
  },
  "a tables.ts that does not load": { add: "code: nothing()", reason: /nothing is not defined/ },
  "removing a column that a trigger uses": {
    byHand:
      "CREATE TRIGGER t AFTER DELETE ON orders BEGIN UPDATE products SET description = ''; END;",
    change: "",
    reason: /no such column: description.*trigger/,
  },
  "a rebuild that would lose a hand-written column": {
    byHand: "ALTER TABLE products ADD colour text;",
    change: 'description: text().default(""),',
    reason: /added by hand: column colour text/,
  },
};
for (const [name, { add, rule, change, byHand, reason }] of Object.entries(REFUSALS)) {
  test(`it refuses ${name}`, async () => {
    const shop = newProject();
    if (byHand) shop.byHand(byHand);
    if (add) shop.edit(PRODUCTS, "description: text(),", `description: text(), ${add},`);
    if (rule) shop.edit(PRODUCTS, "(table) => [", `(table) => [${rule},`);
    if (change !== undefined) shop.edit(PRODUCTS, "description: text(),", change);
    await assertRefused(shop, reason);
  });
}
