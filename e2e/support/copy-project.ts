import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT, temporaryFolder } from "./processes.ts";

const WORKER = [
  ...["package.json", "package-lock.json", "tsconfig.json", "wrangler.toml"],
  ...["src", "migrations", "public", "scripts"],
];

/** A copy of the Worker that a test may change. It borrows node_modules. */
export function copyProject() {
  const project = join(temporaryFolder(), "a project");
  for (const path of WORKER) cpSync(join(ROOT, path), join(project, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
  return project;
}
