// npm run bench                      every part
// npm run bench -- orders growth     some parts
// npm run bench -- --profile "getOrder" --via "MCP 2026-07-28"     one case of cases.ts, or "start"
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { buildWorker } from "./build.ts";
import { INTERFACES } from "./calls.ts";
import { baseline } from "./parts/baseline.ts";
import { growth } from "./parts/growth.ts";
import { handlers } from "./parts/handlers.ts";
import { operations } from "./parts/operations.ts";
import { orders } from "./parts/orders.ts";
import { refusals } from "./parts/refusals.ts";
import { start } from "./parts/start.ts";
import { webhook } from "./parts/webhook.ts";
import { profile } from "./profile.ts";
import { oneOf } from "./report.ts";

const parts = { orders, baseline, handlers, webhook, operations, growth, refusals, start };
const partNames = Object.keys(parts) as (keyof typeof parts)[];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    profile: { type: "string" },
    via: { type: "string", default: "HTTP" },
    callers: { type: "string", default: "1" },
  },
});
const chosen = positionals.map((name) => oneOf(partNames, name));
const via = oneOf(INTERFACES, values.via);

console.log(`${availableParallelism()} cores, ${cpus()[0]?.model}, load ${loadavg()[0]}.`);
console.log("A figure with brackets is the median of its rounds (lowest–highest).");

const build = buildWorker();
if (values.profile) await profile(build, values.profile, via, Number(values.callers));
else for (const name of chosen.length > 0 ? chosen : partNames) await parts[name](build);
