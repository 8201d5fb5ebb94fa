// `npm run db:generate`: writes a migration that is safe on D1, or fails and says why.
import { fail, readOptions } from "./cli.ts";
import { generateMigration } from "./migrations/generate.ts";
import { Refusal } from "./migrations/refusal.ts";

const options = readOptions("npm run db:generate -- [--name add_notes] [--custom] [--check]", {
  name: { type: "string" },
  custom: { type: "boolean" },
  check: { type: "boolean" },
});

try {
  const migration = generateMigration(options);
  if (!migration) console.log("No schema changes");
  else console.log([`Wrote ${migration.path}`, ...migration.warnings].join("\n- "));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  fail(`${error.message}\nNothing was written to migrations/.`);
}
