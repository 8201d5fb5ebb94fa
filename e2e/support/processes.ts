// Child processes and temporary folders for the end-to-end tests.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = resolve(import.meta.dirname, "../..");

/** A user's shell: no trace of an outer npm or of the checkout's tools, and no calls home. */
const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(registry|cache)$)|CLOUDFLARE_|NODE_TEST_)/.test(name),
    ),
  ),
  PATH: (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(delimiter),
  NO_COLOR: "1",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

const groups = new Set<number>();
const folders: string[] = [];
process.on("exit", () => {
  for (const group of groups) signalGroup(group, "SIGKILL");
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** An empty folder that is removed when the test file ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "edge-orders-"));
  folders.push(folder);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function signalGroup(group: number, signal: NodeJS.Signals) {
  try {
    process.kill(-group, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  stdin?: "ignore" | "pipe";
}

/**
 * Starts a command in a process group of its own. `output` is all that it has printed so far, and
 * `ended` gives its status once it and every child that shares its output have gone.
 */
export function start(
  [program = "", ...args]: string[],
  { cwd = ROOT, env, stdin = "ignore" }: RunOptions = {},
) {
  const child = spawn(program, args, {
    cwd,
    env: { ...userEnv, ...env },
    stdio: [stdin, "pipe", "pipe"],
    detached: true,
  }) as ChildProcessWithoutNullStreams & { pid: number };
  groups.add(child.pid);
  const running = {
    pid: child.pid,
    stdin: child.stdin,
    stdout: "",
    output: "",
    signal: (signal: NodeJS.Signals) => signalGroup(child.pid, signal),
    ended: once(child, "close").then(([status]): number | null => {
      groups.delete(child.pid);
      return status;
    }),
    async waitFor(pattern: RegExp, timeoutMs = 180_000) {
      const deadline = Date.now() + timeoutMs;
      while (!pattern.test(running.output)) {
        if (!groups.has(child.pid) || Date.now() > deadline) {
          running.signal("SIGKILL");
          throw new Error(`${program} never printed ${pattern}:\n${running.output}`);
        }
        await sleep(20);
      }
    },
  };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    running.stdout += text;
    running.output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    running.output += text;
  });
  return running;
}

/** Runs a command to its end, and gives { status, stdout, output }. */
export async function run(command: string[], options?: RunOptions) {
  const running = start(command, options);
  const status = await running.ended;
  return { status, stdout: running.stdout, output: running.output };
}

/** As `run`, but throws with the output if the command fails. */
export async function mustRun(command: string[], options?: RunOptions) {
  const result = await run(command, options);
  if (result.status !== 0) throw new Error(`${command.join(" ")} failed:\n${result.output}`);
  return result;
}
