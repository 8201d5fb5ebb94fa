// `npm run deploy`: creates the database if it is absent, migrates it, and only then deploys.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fail, readOptions } from "./cli.ts";
import { envOption, LOGIN_ADVICE, readConfig, wrangler } from "./wrangler.ts";

const { env = process.env.CLOUDFLARE_ENV, location } = readOptions(
  "npm run deploy -- [--env staging] [--location weur]",
  { env: { type: "string", short: "e" }, location: { type: "string" } },
);
const { database_name: name, database_id: id, jurisdiction } = readConfig(env).database;
const target = envOption(env);

function databaseExists(): boolean {
  const failure = `Could not list your databases. Nothing was deployed.\n${LOGIN_ADVICE}`;
  const list = wrangler(["d1", "list", "--json", target], failure, { stdio: [0, "pipe", 2] });
  return JSON.parse(list).some((database: { name: string }) => database.name === name);
}

function placeOptions(): string[] {
  if (location && jurisdiction) {
    fail("D1 ignores --location when wrangler.toml sets a jurisdiction. Leave one of them out.");
  }
  if (jurisdiction) return [`--jurisdiction=${jurisdiction}`];
  // Cloudflare's own output writes locations in capitals, which wrangler refuses.
  if (location) return [`--location=${location.toLowerCase()}`];
  console.log("No --location was given, so the new database will be near this machine.");
  return [];
}

// The deploy button makes the database itself, and writes its id into wrangler.toml.
if (!id && !databaseExists()) {
  if (!name) fail("The DB binding in wrangler.toml needs a database_name.");
  wrangler(
    ["d1", "create", name, ...placeOptions(), "--update-config=false", target],
    "Could not create the database. Nothing was deployed.",
  );
} else if (location) {
  console.log("The database exists already, and --location does not move it.");
}

// With a terminal, wrangler would ask first, and report success after a "no".
wrangler(
  ["d1", "migrations", "apply", "DB", "--remote", target],
  `Could not migrate the database, so the Worker was not deployed.\n${id ? LOGIN_ADVICE : ""}`,
  { stdio: ["ignore", 1, 2] },
);

// Wrangler keeps the terminal, to ask a new account for a subdomain, so the URL comes from its
// report. A CI service that has asked for the report keeps it.
const { WRANGLER_OUTPUT_FILE_PATH, WRANGLER_OUTPUT_FILE_DIRECTORY } = process.env;
const report = ".wrangler/last-deploy.ndjson";
mkdirSync(dirname(report), { recursive: true });
writeFileSync(report, "");
if (!WRANGLER_OUTPUT_FILE_PATH && !WRANGLER_OUTPUT_FILE_DIRECTORY) {
  process.env.WRANGLER_OUTPUT_FILE_PATH = report;
}
wrangler(["deploy", target], "The database is migrated, but the Worker could not be deployed.");

const url = /"targets":\["(https:[^"]+)"/.exec(readFileSync(report, "utf8"))?.[1];
console.log(`
Deployed to ${url ?? "the address above"}
If you have no admin key yet: npm run admin-key -- --remote${env ? ` --env ${env}` : ""}`);
