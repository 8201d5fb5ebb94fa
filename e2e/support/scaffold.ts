// Runs create-edge-orders as a user does: through npm, outside the checkout.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { mustRun, ROOT, temporaryFolder } from "./processes.ts";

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

/** The URL of a repository that holds this checkout, with what is not committed yet. */
export async function gitUrl() {
  const repository = temporaryFolder();
  await mustRun(["git", "init", "--bare", repository]);
  const git = ["git", `--git-dir=${repository}`, `--work-tree=${ROOT}`];
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  await mustRun([...git, "add", "--all"]);
  await mustRun([...git, ...author, "commit", "--no-gpg-sign", "--message", "The checkout"]);
  return `git+${pathToFileURL(repository)}`;
}

/** The two kinds of project, and the options that ask for them. */
export const KINDS = [
  { kind: "a shop", blank: false, args: [] },
  { kind: "a blank project", blank: true, args: ["--blank"] },
];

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
