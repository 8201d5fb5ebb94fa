// The SQL for drizzle-kit's record of the tables.
import { DatabaseSync } from "node:sqlite";
import { orRefuse } from "./refusal.ts";
import { readSchema, type Schema } from "./schema.ts";
import { quote, quoteAll } from "./sql.ts";

const D1_MAX_COLUMNS = 100;

/** What is used of a file in migrations/meta. drizzle-kit's own types need an older zod. */
export interface Snapshot {
  tables: Record<string, Table>;
  views?: Record<string, { name: string; definition?: string; isExisting: boolean }>;
  _meta?: Record<"tables" | "columns", Record<string, string>>;
}

interface Table {
  name: string;
  columns: Record<string, Column>;
  indexes: Record<string, { name: string; columns: string[]; isUnique: boolean; where?: string }>;
  foreignKeys: Record<string, ForeignKey>;
  compositePrimaryKeys: Record<string, { columns: string[] }>;
  checkConstraints?: Record<string, { name: string; value: string }>;
}

interface Column {
  name: string;
  type: string;
  primaryKey: boolean;
  autoincrement?: boolean;
  notNull: boolean;
  default?: string | number | boolean;
  generated?: { as: string; type: "stored" | "virtual" };
}

interface ForeignKey {
  columnsFrom: string[];
  tableTo: string;
  columnsTo: string[];
  onUpdate?: string;
  onDelete?: string;
}

function defineColumn(column: Column): string {
  const { generated } = column;
  return [
    `${quote(column.name)} ${column.type}`,
    column.primaryKey && "PRIMARY KEY",
    column.autoincrement && "AUTOINCREMENT",
    column.default !== undefined && `DEFAULT ${column.default}`,
    generated && `GENERATED ALWAYS AS ${generated.as} ${generated.type.toUpperCase()}`,
    column.notNull && "NOT NULL",
  ]
    .filter(Boolean)
    .join(" ");
}

function createTable(table: Table): string {
  const parts = [
    ...Object.values(table.columns).map(defineColumn),
    ...Object.values(table.compositePrimaryKeys).map(
      ({ columns }) => `PRIMARY KEY(${quoteAll(columns)})`,
    ),
    ...Object.values(table.foreignKeys).map(
      ({ columnsFrom, tableTo, columnsTo, onUpdate = "no action", onDelete = "no action" }) =>
        `FOREIGN KEY (${quoteAll(columnsFrom)}) REFERENCES ${quote(tableTo)}` +
        `(${quoteAll(columnsTo)}) ON UPDATE ${onUpdate} ON DELETE ${onDelete}`,
    ),
    ...Object.values(table.checkConstraints ?? {}).map(
      ({ name, value }) => `CONSTRAINT "${name}" CHECK(${value})`,
    ),
  ];
  return `CREATE TABLE ${quote(table.name)} (\n\t${parts.join(",\n\t")}\n)`;
}

/** A snapshot lists each unique constraint as an index. */
function createIndexes(table: Table): string[] {
  return Object.values(table.indexes).map(({ name, columns, isUnique, where }) => {
    const terms = columns.map((term) => (Object.hasOwn(table.columns, term) ? quote(term) : term));
    return (
      `CREATE ${isUnique ? "UNIQUE " : ""}INDEX ${quote(name)} ON ${quote(table.name)} ` +
      `(${terms.join(", ")})${where ? ` WHERE ${where}` : ""}`
    );
  });
}

/** What SQLite makes of a snapshot's tables, after any renames. */
export function schemaOfSnapshot({ tables, views }: Snapshot, renames: string[] = []): Schema {
  using db = new DatabaseSync(":memory:", { limits: { column: D1_MAX_COLUMNS } });
  const statements = [
    ...Object.values(tables).flatMap((table) => [createTable(table), ...createIndexes(table)]),
    ...Object.values(views ?? {})
      .filter((view) => !view.isExisting)
      .map((view) => `CREATE VIEW ${quote(view.name)} AS ${view.definition}`),
  ];
  for (const statement of [...statements, ...renames]) {
    orRefuse(
      () => db.exec(statement),
      (reason) => `${statement}\n\nSQLite refuses this: ${reason}. Correct it in its tables.ts.`,
    );
  }
  return readSchema(db);
}

/** The renames that the user confirmed. drizzle-kit notes them as "table" and "table"."column". */
export function renameStatements({ _meta }: Snapshot): string[] {
  const names = (path: string) => path.slice(1, -1).split('"."').map(quote);
  return [
    ...Object.entries(_meta?.tables ?? {}).map(
      ([from, to]) => `ALTER TABLE ${names(from)[0]} RENAME TO ${names(to)[0]}`,
    ),
    ...Object.entries(_meta?.columns ?? {}).map(([from, to]) => {
      const [table, column] = names(to);
      return `ALTER TABLE ${table} RENAME COLUMN ${names(from)[1]} TO ${column}`;
    }),
  ];
}
