// A CPU profile of the Worker's isolate. D1 and the driver run in others, so they are not in it.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { SourceMap, type SourceMapping } from "node:module";
import { join } from "node:path";
import { type Build, ROOT } from "./build.ts";
import type { Interface } from "./calls.ts";
import { cases, fillPages } from "./cases.ts";
import { load } from "./parts/start.ts";
import { oneOf, printTable } from "./report.ts";
import { startStage } from "./stage.ts";

const CALLS = 800;
const FILE = join(ROOT, ".wrangler", "bench.cpuprofile");

export async function profile(
  build: Build,
  name: string,
  via: Interface,
  callers: number,
): Promise<void> {
  const prepare = cases[oneOf([...Object.keys(cases), "start"], name)];
  const cold = { ...build, wrapper: "unloaded" as const, storageOf: "warm" };
  await using stage = await startStage({ warm: build, cold }, { inspect: true });
  const worker = prepare ? "warm" : "cold";
  const target = await stage.target(worker);
  if (prepare) {
    await fillPages(target);
    await target.play(await prepare(target, CALLS), { via, callers });
  }
  const calls = prepare ? await prepare(target, CALLS) : [load];
  const recorded = await record(await stage.inspectorUrl(worker), () =>
    target.play(calls, { via: prepare ? via : "HTTP", callers }),
  );

  mkdirSync(join(FILE, ".."), { recursive: true });
  writeFileSync(FILE, JSON.stringify(recorded));
  printSelfTimes(recorded, new SourceMap(JSON.parse(build.sourceMap)));
  console.log(`\nChrome's DevTools can open ${FILE}`);
}

async function record(inspector: URL, work: () => Promise<unknown>): Promise<Profiler.Profile> {
  const socket = new WebSocket(inspector.href);
  await once(socket as never, "open");
  let lastId = 0;
  const command = (method: string, params = {}): Promise<Profiler.StopReturnType> =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      socket.addEventListener("message", ({ data }) => {
        const reply = JSON.parse(String(data));
        if (reply.id === id)
          reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result);
      });
      socket.send(JSON.stringify({ id, method, params }));
    });

  await command("Profiler.enable");
  await command("Profiler.setSamplingInterval", { interval: 200 });
  await command("Profiler.start");
  await work();
  const { profile } = await command("Profiler.stop");
  socket.close();
  return profile;
}

function printSelfTimes({ nodes }: Profiler.Profile, map: SourceMap): void {
  const frames = nodes
    .filter(({ callFrame }) => !["(program)", "(idle)"].includes(callFrame.functionName))
    .map(({ hitCount = 0, callFrame: { url, functionName, lineNumber, columnNumber } }) => {
      if (!url.endsWith("measured-worker"))
        return { hitCount, owner: url || "the runtime", place: `${functionName} ${url}` };
      const { originalSource = "", originalLine = 0 } = map.findEntry(
        lineNumber,
        columnNumber,
      ) as Partial<SourceMapping>;
      const [, dependency, own] =
        /node_modules\/(?!.*node_modules)(.*)|(?<!node_modules.*)(src\/.*)/.exec(originalSource) ??
        [];
      // Drizzle's own source maps point at a src/ outside its package.
      const file = dependency?.replace(/^src/, "drizzle-orm") ?? own ?? originalSource;
      return {
        hitCount,
        owner: String(file.match(/^(@[^/]+\/)?[^/]*/)?.[0]),
        place: `${functionName} ${file}:${originalLine + 1}`,
      };
    });
  const samplesIn = (some: typeof frames): number =>
    some.reduce((sum, { hitCount }) => sum + hitCount, 0);

  for (const by of ["owner", "place"] as const) {
    const rows = [...Map.groupBy(frames, (frame) => frame[by])]
      .map(([name, group]) => ({ name, samples: samplesIn(group) }))
      .sort((a, b) => b.samples - a.samples)
      .slice(0, by === "owner" ? 8 : 25)
      .map(({ name, samples }) => [
        name,
        samples,
        ((100 * samples) / samplesIn(frames)).toFixed(1),
      ]);
    printTable(
      `Self time by ${by === "owner" ? "package" : "function"}`,
      ["where", "samples", "%"],
      rows,
    );
  }
}
