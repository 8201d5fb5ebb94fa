// drizzle-kit notices a change, asks about renames and records the tables in a snapshot. Its SQL
// counts on turning foreign keys off, which D1 forbids, so the SQL is written anew from that record.
import { cpSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Draft, type DraftOptions, draftMigration } from "./draft.ts";
import { historyOf, replayHistory } from "./history.ts";
import { planChanges } from "./plan.ts";
import { Refusal } from "./refusal.ts";
import { rehearse } from "./rehearse.ts";
import { reviewRisks } from "./risks.ts";
import { fillTables } from "./sample-rows.ts";
import { readSchema } from "./schema.ts";
import { renameStatements, schemaOfSnapshot } from "./snapshot.ts";
import { joinStatements } from "./sql.ts";
import { withHandWritten } from "./wanted.ts";

export interface GenerateOptions extends DraftOptions {
  /** The project's folder. The default is the current one. */
  project?: string;
}

/** Adds a migration to migrations/ if the tables have changed. After a `Refusal`, it is untouched. */
export function generateMigration({
  project = ".",
  ...options
}: GenerateOptions = {}): { path: string; warnings: string[] } | undefined {
  const migrations = join(project, "migrations");
  // drizzle-kit takes only a relative path, so it works on a copy inside the project.
  mkdirSync(join(project, ".wrangler"), { recursive: true });
  using scratch = mkdtempDisposableSync(join(project, ".wrangler", "db-generate-"));
  const draft = draftMigration(project, scratch.path, options);
  if (!draft) return undefined;

  const history = historyOf(migrations);
  const later = history.map((path) => basename(path)).find((file) => file >= draft.file);
  if (later) {
    throw new Refusal(
      `The new migration, ${draft.file}, would run before ${later}, which drizzle-kit did not ` +
        "number. Add an entry for that file to migrations/meta/_journal.json. To write SQL by " +
        "hand, start with `npm run db:generate -- --custom`.",
    );
  }

  const { sql, warnings } = options.custom
    ? { sql: "-- Write your SQL here.\n", warnings: [] }
    : writeSql(history, draft);
  writeFileSync(join(migrations, draft.file), sql);
  cpSync(draft.metaFolder, join(migrations, "meta"), { recursive: true });
  return { path: join(migrations, draft.file), warnings };
}

function writeSql(history: string[], { previous, next }: Draft) {
  // Renames come first, because SQLite carries them into triggers, views and foreign keys.
  const renames = renameStatements(next);
  const replay = replayHistory(history, renames);
  using db = replay.db;
  const current = readSchema(db);
  const wanted = withHandWritten(
    schemaOfSnapshot(next),
    current,
    schemaOfSnapshot(previous, renames),
  );
  const warnings = reviewRisks(current, wanted, replay.backfilled);

  fillTables(db, current, wanted);
  const plan = planChanges(db, current, wanted);
  rehearse(db, joinStatements(plan.statements), current, wanted);
  if (plan.rebuilt.length > 0) {
    warnings.push(`It rebuilds ${plan.rebuilt.join(", ")}. D1 allows 30 s to copy the rows twice.`);
  }
  return { sql: joinStatements([...renames, ...plan.statements]), warnings };
}
