// Runs create-edge-orders as a user does: through npm, outside the checkout.
import { join } from "node:path";
import { mustRun, temporaryFolder } from "./processes.ts";

let tarball: string | undefined;

/** The path of this checkout's `npm pack` tarball. */
export async function packed() {
  if (!tarball) {
    const folder = temporaryFolder();
    const { stdout } = await mustRun(["npm", "pack", "--silent", "--pack-destination", folder]);
    tarball = join(folder, stdout.trim());
  }
  return tarball;
}

/** The command that runs the scaffolder from a tarball or a git URL. */
const createCommand = (source: string, args: string[]) => [
  ...["npm", "exec", "--yes", `--package=${source}`, "--", "create-edge-orders"],
  ...args,
];

interface ScaffoldOptions {
  name?: string;
  args?: string[];
  /** A tarball or a git URL. The default is this checkout, packed. */
  source?: string;
  env?: NodeJS.ProcessEnv;
}

/** Makes a project in a temporary folder, installed unless `args` say not to. Gives its path. */
export async function scaffold({ name = "my-api", args = [], source, env }: ScaffoldOptions = {}) {
  const project = join(temporaryFolder(), "my projects", name);
  const command = createCommand(source ?? (await packed()), [project, ...args]);
  await mustRun(command, { cwd: temporaryFolder(), env });
  return project;
}
