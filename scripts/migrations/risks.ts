// What a change means for the rows in a real database, which the rehearsal cannot see.
import { Refusal } from "./refusal.ts";
import { type Column, isSame, type Schema, type Table } from "./schema.ts";
import { normalize } from "./sql.ts";

/** Refuses a change that leaves rows without a value, and gives warnings about the others. */
export function reviewRisks(current: Schema, wanted: Schema, backfilled: Set<string>): string[] {
  const warnings: string[] = [];
  for (const [name, before] of current.tables) {
    const after = wanted.tables.get(name);
    if (after) warnings.push(...columnRisks(before, after, backfilled), ...newRules(before, after));
    else warnings.push(`It deletes the table ${name} and its rows.`);
  }
  for (const index of wanted.derived.values()) {
    const isNew =
      current.tables.has(index.table) && !isSame(index, current.derived.get(index.name));
    if (isNew && index.sql.startsWith("CREATE UNIQUE")) {
      warnings.push(stopsAt(index.table, `the unique index ${index.name}`));
    }
  }
  return warnings;
}

const stopsAt = (table: string, rule: string) =>
  `It fails, changing nothing, if a row of ${table} breaks ${rule}.`;

/** SQLite numbers an integer primary key by itself. */
const needsValue = ({ required, default: value, generated, primary, type }: Column) =>
  required && value === null && !generated && !(primary && type === "integer");

function* columnRisks(before: Table, after: Table, backfilled: Set<string>): Generator<string> {
  for (const name of before.columns.keys()) {
    if (!after.columns.has(name)) yield `It deletes the column ${before.name}.${name}.`;
  }
  for (const column of after.columns.values()) {
    const old = before.columns.get(column.name);
    const path = `${after.name}.${column.name}`;
    if (needsValue(column) && !old?.required && !(old && backfilled.has(path))) {
      throw new Refusal(
        `${path} is NOT NULL with no default, so existing rows may have no value for it. Give it ` +
          "a .default(). Or have it nullable first, fill it with an UPDATE in a migration from " +
          "`npm run db:generate -- --custom`, and then add .notNull().",
      );
    }
    if (!old) continue;
    if (column.required && !old.required) {
      yield column.default === null
        ? stopsAt(after.name, `${column.name} NOT NULL`)
        : `It turns each null in ${path} into ${column.default}.`;
    }
    if (column.generated && !old.generated) yield `It replaces the values of ${path}.`;
    if (column.type !== old.type) {
      yield `It changes ${path} from ${old.type} to ${column.type}, converting values that fit.`;
    }
  }
}

function newRules(before: Table, after: Table): string[] {
  const rules = ({ checks, foreignKeys, columns }: Table) => {
    const primaryKey = [...columns.values()].filter((it) => it.primary).map((it) => it.name);
    return [
      ...checks,
      ...foreignKeys
        .filter(({ from }) => from.every((column) => before.columns.has(column)))
        .map(({ from, parent }) => `the foreign key from ${from.join(", ")} to ${parent}`),
      ...(primaryKey.length > 0 ? [`the primary key (${primaryKey.sort().join(", ")})`] : []),
    ];
  };
  const old = new Set(rules(before).map(normalize));
  return rules(after)
    .filter((rule) => !old.has(normalize(rule)))
    .map((rule) => stopsAt(after.name, rule));
}
