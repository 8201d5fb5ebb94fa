// Brings a newer template's changes to its tables into this project's own line of migrations.
// Its files cannot be copied: they know nothing of the project's tables, columns and foreign keys.
import { readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { generateMigration } from "./generate.ts";
import { historyOf, replayHistory } from "./history.ts";
import { joinStatements, normalize, quote, tokenize } from "./sql.ts";

interface Upgrade {
  version: string;
  /** The template's migrations that the project has had, and those that are new. */
  known: { name: string; sql: string }[];
  added: { name: string; sql: string }[];
  /** The template's tables that were never the project's, even if it has one of that name. */
  leftOut: string[];
}

/** Returns what to tell the user. Throws a `Refusal` if it has written nothing. */
export function migrateToTemplate({ version, known, added, leftOut }: Upgrade): {
  report: string[];
  isComplete: boolean;
} {
  const name = `template_${version.replace(/\W/g, "_")}`;
  const schema = generateMigration({ name });
  const report = schema ? [`Wrote ${schema.path}`, ...schema.warnings] : [];

  using template = new DatabaseSync(":memory:");
  for (const { sql } of [...known, ...added]) template.exec(`BEGIN;\n${sql}\n;COMMIT`);
  using project = replayHistory(historyOf("migrations"), []).db;
  const absent = tablesIn(template).difference(tablesIn(project)).union(new Set(leftOut));

  const statements: string[] = [];
  for (const { name: file, sql } of added) {
    for (const statement of handWrittenIn(sql, absent)) {
      try {
        project.exec(statement);
      } catch (error) {
        const advice =
          `The template's ${file} moves data in a step that cannot come after its changes to the ` +
          `tables (${(error as Error).message}). So that nothing is lost, put its steps into the ` +
          `project's newest migration by hand, and commit. It is:\n\n${sql}`;
        return { report: [...report, advice], isComplete: false };
      }
      statements.push(statement);
    }
  }
  if (statements.length === 0) return { report, isComplete: true };

  const data = schema ?? generateMigration({ name, custom: true });
  const path = String(data?.path);
  const before = schema ? `${readFileSync(path, "utf8")}--> statement-breakpoint\n` : "";
  writeFileSync(path, before + joinStatements(statements));
  return { report: schema ? report : [`Wrote ${path}`], isComplete: true };
}

const tablesIn = (db: DatabaseSync): Set<string> =>
  new Set(
    db
      .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
      .all()
      .map(({ name }) => String(name)),
  );

/** What no `tables.ts` can say: rows, triggers and views. A rebuild's own copying is not that. */
function handWrittenIn(migration: string, absentTables: Set<string>): string[] {
  return migration.split("--> statement-breakpoint").flatMap((text) => {
    const statement = text.trim().replace(/;$/, "");
    const words = normalize(statement);
    const isOwn = /^(insert|replace|update|delete|with|(create|drop) (trigger|view)) /.test(words);
    if (!isOwn || /\b__old_/.test(statement)) return [];
    if (words.split(" ").some((word) => absentTables.has(word))) return [];

    const [, kind] = /^create (trigger|view) (?!if )/.exec(words) ?? [];
    const existing = tokenize(statement)[2]?.replace(/^["`]|["`]$/g, "");
    return kind
      ? [`DROP ${kind.toUpperCase()} IF EXISTS ${quote(String(existing))}`, statement]
      : [statement];
  });
}
