// One workerd process that holds the Workers under measurement and the driver that calls them.
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { type Build, bundle, config } from "./build.ts";
import { type Call, type Interface, play, type Timings } from "./calls.ts";
import { seed } from "./shop.ts";
import type { Usage } from "./workers/probe.ts";

export interface Contender extends Pick<Build, "code" | "schema"> {
  /** A file of workers/ to put around the code. Without one, the code runs untouched. */
  wrapper?: "probe" | "unloaded";
  /** The probe adds this to every D1 and Durable Object call. */
  hopMs?: number;
  /** Settings, on top of those in wrangler.toml. */
  vars?: Record<string, string>;
  /** Uses that Worker's database and Durable Objects, and has none of its own. */
  storageOf?: string;
}

/** One Worker of the stage, with a seeded database. */
export interface Target {
  db: D1Database;
  /** Makes the calls from inside workerd. */
  play(calls: Call[], options?: { via?: Interface; callers?: number }): Promise<Timings>;
  playOverSocket(calls: Call[], callers: number): Promise<Timings>;
  /** What the probe has counted since it was last asked. */
  usage(): Promise<Usage>;
}

export interface Stage extends AsyncDisposable {
  target(name: string): Promise<Target>;
  inspectorUrl(name: string): Promise<URL>;
}

const runtime = {
  compatibilityDate: config.compatibility_date,
  compatibilityFlags: config.compatibility_flags,
};

const asModule = (path: string, contents: string) => ({
  type: "ESModule" as const,
  path,
  contents,
});

function workerOptions(
  name: string,
  { code, wrapper, hopMs = 0, vars, storageOf = name }: Contender,
) {
  // The references have a limiter only, or no object at all.
  const objects = config.durable_objects.bindings
    .filter(({ class_name }) => code.includes(` as ${class_name}`))
    .map(({ name, class_name }) => [
      name,
      { className: class_name, scriptName: storageOf, useSQLite: true },
    ]);
  return {
    ...runtime,
    name,
    modules: [
      ...(wrapper ? [asModule("wrapper", bundle(wrapper))] : []),
      asModule("measured-worker", code),
    ],
    bindings: { ...config.vars, ...vars, HOP_MS: hopMs },
    d1Databases: { DB: storageOf },
    durableObjects: Object.fromEntries(objects),
    // A socket straight to the Worker, with no development proxy on the bill.
    unsafeDirectSockets: [{ host: "127.0.0.1" }],
  };
}

export async function startStage(
  contenders: Record<string, Contender>,
  { inspect = false } = {},
): Promise<Stage> {
  const entries = Object.entries(contenders);
  const driver = {
    ...runtime,
    name: "driver",
    modules: [asModule("driver", bundle("driver"))],
    serviceBindings: Object.fromEntries(entries.map(([name]) => [name, name])),
  };
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      workers: [driver, ...entries.map((entry) => workerOptions(...entry))],
      cf: false,
      inspectorPort: inspect ? 0 : undefined,
      // Every Worker pays for writing its log line. Only errors are shown.
      handleStructuredLogs({ level, message }) {
        if (level === "error") console.error(message);
      },
    }),
  );
  const databaseOf = async (name: string) =>
    (await miniflare.getD1Database("DB", name)) as unknown as D1Database;
  for (const [name, { schema, storageOf }] of entries) {
    if (!storageOf) await seed(await databaseOf(name), schema);
  }

  async function target(name: string): Promise<Target> {
    const { origin } = await miniflare.unsafeGetDirectURL(name);
    return {
      db: await databaseOf(name),
      async play(calls, { via = "HTTP", callers = 1 } = {}) {
        const init = { method: "POST", body: JSON.stringify({ calls, via, callers }) };
        const response = await miniflare.dispatchFetch(`http://driver/${name}`, init);
        if (!response.ok) throw new Error(`${name}, over ${via}: ${await response.text()}`);
        return (await response.json()) as Timings;
      },
      playOverSocket: (calls, callers) => play({ origin, fetch }, { calls, via: "HTTP", callers }),
      usage: async () => (await fetch(`${origin}/probe/usage`)).json<Usage>(),
    };
  }
  return {
    target,
    inspectorUrl: async (name) => new URL(`/core:user:${name}`, await miniflare.getInspectorURL()),
    [Symbol.asyncDispose]: () => miniflare.dispose(),
  };
}
