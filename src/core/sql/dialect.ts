import { type Column, getTableColumns, getTableName, is, SQL, sql } from "drizzle-orm";
import {
  SQLiteAsyncDialect,
  type SQLiteInsertConfig,
  type SQLiteTable,
} from "drizzle-orm/sqlite-core";

type Row = Parameters<SQLiteAsyncDialect["buildUpdateSet"]>[1];

/** A placeholder that every batch has a value for. Its encoder supplies the real one. */
export const COMPUTED = "computed";

/** Drizzle's SQLite, less two of its silent mistakes. */
class StrictDialect extends SQLiteAsyncDialect {
  override buildInsertQuery(config: SQLiteInsertConfig): SQL {
    if (!Array.isArray(config.values)) return super.buildInsertQuery(config);
    const values = config.values.map((row) =>
      complete(config.table, row, (column) =>
        column.default == null ? (column.defaultFn ?? column.onUpdateFn) : undefined,
      ),
    );
    return super.buildInsertQuery({ ...config, values } as SQLiteInsertConfig);
  }

  override buildUpdateSet(table: SQLiteTable, set: Row): SQL {
    return super.buildUpdateSet(
      table,
      complete(table, set, (column) => column.onUpdateFn),
    );
  }
}

export const dialect = new StrictDialect();

const isGiven = (value: Row[string]): boolean =>
  value !== undefined && !(value && "encoder" in value && value.value === undefined);

/**
 * Drizzle drops a key that is no column. It also calls `$defaultFn` and `$onUpdate` as it builds
 * the SQL, which for a plan is once, so here they are called each time that it is bound.
 */
function complete(
  table: SQLiteTable,
  row: Row,
  computeOf: (column: Column) => (() => unknown) | undefined,
): Row {
  const columns = getTableColumns(table);
  const stray = Object.keys(row).find((key) => !(key in columns) && isGiven(row[key]));
  if (stray) {
    const known = Object.keys(columns).join(", ");
    throw new Error(`${stray} is not a column of ${getTableName(table)}, which has ${known}`);
  }

  const completed = { ...row };
  for (const [key, column] of Object.entries(columns)) {
    const compute = computeOf(column);
    if (!compute || isGiven(row[key]) || is(compute(), SQL)) continue;
    const encoder = {
      mapToDriverValue(): unknown {
        const value = compute();
        return value === null ? null : column.mapToDriverValue(value);
      },
    };
    completed[key] = sql`${sql.param(sql.placeholder(COMPUTED), encoder)}`;
  }
  return completed;
}
