// A blank project is the template less the shop, with the files of blank/ laid over it.
import { cpSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { migrationsIn, PACKAGE, readJson, toJson } from "./files.js";

const SHOP_RESOURCES = ["products", "orders", "payments"];
const OVERLAY = join(PACKAGE, "create/blank");

export const SHOP_PACKAGES = ["stripe"];

export const SHOP_PATHS = [
  ...SHOP_RESOURCES.flatMap((name) => [`src/resources/${name}`, `test/resources/${name}`]),
  "test/shop",
  "docs/shop.md",
  "docs/payments.md",
  "migrations",
];

/** @param {string} folder */
export function layBlankOver(folder) {
  cpSync(OVERLAY, folder, {
    recursive: true,
    filter: (path) => path !== join(OVERLAY, "migrations"),
  });
  writeFirstMigration(join(folder, "migrations"));
}

/** @param {string} root */
function lastSnapshotIn(root) {
  const path = globSync("migrations/meta/*_snapshot.json", { cwd: root }).sort().at(-1);
  return readJson(join(root, String(path)));
}

export const shopTables = () =>
  globSync(`src/resources/{${SHOP_RESOURCES}}/tables.ts`, { cwd: PACKAGE }).flatMap((path) =>
    Array.from(
      readFileSync(join(PACKAGE, path), "utf8").matchAll(/sqliteTable\(\s*"(\w+)"/g),
      ([, name]) => String(name),
    ),
  );

/**
 * Runs the template's migrations and the example's, and writes down what they leave.
 * @param {string} folder
 */
function writeFirstMigration(folder) {
  using db = new DatabaseSync(":memory:");
  for (const { sql } of [PACKAGE, OVERLAY].flatMap(migrationsIn)) db.exec(`BEGIN;${sql};COMMIT`);

  const snapshot = lastSnapshotIn(PACKAGE);
  Object.assign(snapshot.tables, lastSnapshotIn(OVERLAY).tables);
  for (const name of shopTables()) {
    db.exec(`DROP TABLE "${name}"`);
    for (const index in snapshot.tables[name].indexes) delete snapshot.internal.indexes[index];
    delete snapshot.tables[name];
  }
  const statements = [
    ...schemaOf(db),
    ...Object.keys(snapshot.tables).flatMap((name) => rowsOf(db, name)),
  ];

  const journal = readJson(join(PACKAGE, "migrations/meta/_journal.json"));
  const files = {
    "0000_init.sql": statements.map((sql) => `${sql};\n`).join("--> statement-breakpoint\n"),
    "meta/0000_snapshot.json": toJson({ ...snapshot, prevId: lastSnapshotIn(OVERLAY).prevId }),
    "meta/_journal.json": toJson({ ...journal, entries: journal.entries.slice(0, 1) }),
  };
  mkdirSync(join(folder, "meta"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
}

/** @param {DatabaseSync} db */
const schemaOf = (db) =>
  db
    .prepare(
      "SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY type <> 'table', tbl_name",
    )
    .all()
    .map(({ sql }) => sql);

/**
 * The rows that a migration has put in.
 * @param {DatabaseSync} db
 * @param {string} table
 */
function rowsOf(db, table) {
  const columns = db.prepare(`SELECT * FROM "${table}"`).columns();
  const values = columns.map(({ name }) => `quote("${name}")`).join(" || ', ' || ");
  const rows = db.prepare(`SELECT ${values} AS row FROM "${table}"`).all();
  return rows.map(({ row }) => `INSERT INTO \`${table}\` VALUES (${row})`);
}
