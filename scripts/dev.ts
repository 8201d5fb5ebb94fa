// `npm run dev`: prepares the local database, then runs `wrangler dev` with the options given.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { drizzle } from "drizzle-orm/d1";
import { fail } from "./cli.ts";
import { firstRequest, seedDemo } from "./demo.ts";
import { loadDevKeys, storeDevKeys } from "./dev-keys.ts";
import { migrate, withLocalDatabase } from "./local-database.ts";
import { readConfig, WRANGLER } from "./wrangler.ts";

const parent = process.ppid;
const { values } = parseArgs({
  strict: false,
  options: {
    env: { type: "string", short: "e" },
    port: { type: "string" },
    "persist-to": { type: "string" },
    var: { type: "string", multiple: true },
  },
});
const port = String(values.port ?? 8787);
const stateFolder = String(values["persist-to"] ?? ".wrangler/state");
const givenVars = (values.var ?? []).map((pair) => String(pair).split(/:(.*)/s, 2));

// Before the database is touched, since the port's owner may be serving it.
const probe = createServer();
try {
  await once(probe.listen(Number(port), "127.0.0.1"), "listening");
  probe.close();
} catch {
  fail(`Port ${port} is not free. Stop what uses it, or take another: npm run dev -- --port 8788`);
}

const { vars, database } = readConfig(values.env?.toString());
const env = { ...vars, ...Object.fromEntries(givenVars) };
const keysPath = join(stateFolder, "dev-keys.json");
const keys = loadDevKeys(keysPath);

await withLocalDatabase({ database, stateFolder }, async (d1) => {
  await migrate(d1);
  await storeDevKeys(drizzle(d1), keys);
  await seedDemo(drizzle(d1), env);
}).catch((error) =>
  fail(
    `Could not prepare the local database: ${error.cause?.message ?? error.message}\n` +
      `To start again from an empty one, delete ${stateFolder}.`,
  ),
);

// Of two values for one variable, wrangler takes the later.
const defaults = ["--var", "SANDBOX:true", ...(values.port ? [] : ["--port", port])];
const server = fork(WRANGLER, ["dev", ...defaults, ...process.argv.slice(2)]);

let cron: NodeJS.Timeout | undefined;
server.on("message", (message) => {
  const { event, port } = JSON.parse(String(message));
  if (event !== "DEV_SERVER_READY") return;
  const url = `http://localhost:${port}`;
  console.log(`
Docs     ${url}/docs
MCP      ${url}/mcp
Console  ${url}/console (sign in with the "admin" or the "owner" key)
Keys     ${keysPath}

${firstRequest(url, keys.agent)}
`);
  // Wrangler runs no cron by itself.
  const runCron = () => fetch(`${url}/cdn-cgi/local/scheduled`).catch(() => {});
  runCron();
  clearInterval(cron);
  cron = setInterval(runCron, 60_000);
});
server.on("exit", (code) => process.exit(code ?? 1));
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => server.kill(signal));

// A signal sent to npm alone ends the shell between it and this script, and goes no further.
setInterval(() => process.ppid !== parent && server.kill(), 500);
