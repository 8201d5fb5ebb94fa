// `npm run admin-key`: writes a new admin key straight into the database, and shows it once.
import { isCI } from "ci-info";
import { hashSecret, newSecret } from "../src/core/access/secret.ts";
import { newId } from "../src/core/ids.ts";
import { fail, readOptions } from "./cli.ts";
import { envOption, LOGIN_ADVICE, readConfig, wrangler } from "./wrangler.ts";

const {
  remote,
  env = process.env.CLOUDFLARE_ENV,
  "persist-to": stateFolder,
} = readOptions("npm run admin-key -- [--remote] [--env staging] [--persist-to folder]", {
  remote: { type: "boolean" },
  env: { type: "string", short: "e" },
  "persist-to": { type: "string" },
});
if (isCI) fail("This looks like CI, whose log would keep the key. Run it on your own machine.");

const { database_name: name } = readConfig(env).database;
const [secret, accountId, keyId] = [newSecret(), newId("acct"), newId("key")];
const now = new Date().toISOString();

// The account is new too, since an earlier one may be closed or full. Wrangler sees only the hash.
const statements = `
  insert into accounts (id, name, created_at) values ('${accountId}', 'Admin', '${now}');
  insert into api_keys (id, account_id, secret_hash, name, scopes, created_at)
  values ('${keyId}', '${accountId}', '${hashSecret(secret)}', 'Admin', '["admin"]', '${now}');`;

const place = [
  remote ? "--remote" : "--local",
  envOption(env),
  ...(stateFolder ? ["--persist-to", stateFolder] : []),
];
const advice = remote
  ? `If the database or its tables are missing, deploy first: npm run deploy\n${LOGIN_ADVICE}`
  : "If its tables are missing, start `npm run dev` once. For a deployed Worker, add --remote.";
wrangler(["d1", "execute", "DB", ...place, "--command", statements], `No key was made. ${advice}`, {
  stdio: [0, "pipe", 2],
});

// Only the secret goes to stdout, so that it can be piped into a password manager.
console.error(
  `Admin key ${keyId}, in the ${remote ? "deployed" : "local"} database ${name}.\n` +
    "Save it now: it is not stored, and will not be shown again.\n",
);
console.log(secret);
