import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { freePort, ROOT, start, temporaryFolder } from "./processes.ts";

interface DevServerOptions {
  project?: string;
  /** The folder of the local database. */
  state?: string;
  /** Settings, such as { MAINTENANCE: "true" }. */
  vars?: Record<string, string | number>;
  port?: number;
  env?: NodeJS.ProcessEnv;
}

export type DevServer = Awaited<ReturnType<typeof startDevServer>>;

/** Starts `npm run dev` on a free port, and waits until it serves. */
export async function startDevServer({
  project = ROOT,
  state,
  vars = {},
  port,
  env,
}: DevServerOptions = {}) {
  state ??= temporaryFolder();
  port ??= await freePort();
  const options = [
    ...["--port", String(port), "--inspector-port", "0", "--persist-to", state],
    // In place of .dev.vars, which may name a real receiver.
    ...["--env-file", devNull],
    ...Object.entries(vars).flatMap(([name, value]) => ["--var", `${name}:${value}`]),
  ];
  const dev = start(["npm", "run", "dev", "--", ...options], { cwd: project, env });
  await dev.waitFor(/^Keys .*dev-keys\.json$/m);

  const end = async (signal: NodeJS.Signals) => {
    dev.signal(signal);
    await dev.ended;
  };
  return {
    url: `http://localhost:${port}`,
    keys: JSON.parse(readFileSync(join(state, "dev-keys.json"), "utf8")) as Record<
      "admin" | "agent",
      string
    > &
      Record<string, string>,
    state,
    /** npm's process id, which is also the process group's. */
    pid: dev.pid,
    /** All that it has printed so far. */
    get output() {
      return dev.output;
    },
    /** Ctrl-C. */
    stop: () => end("SIGINT"),
    /** A crash of the whole process group. */
    kill: () => end("SIGKILL"),
  };
}
