// Follows docs/your-own-resource.md in a new project, with the guide's own code.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, test } from "node:test";
import { codeBlocks } from "./support/code-blocks.ts";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, run } from "./support/processes.ts";
import { scaffold } from "./support/scaffold.ts";

let project;
let adding;
let removing;
before(async () => {
  project = await scaffold();
  [adding, removing] = read("docs/your-own-resource.md").split("## Taking the shop out");
});

const read = (file) => readFileSync(join(project, file), "utf8");

function write(file, text) {
  assert.doesNotMatch(file, /^src\/core\//, "The guide promises to leave core/ alone");
  mkdirSync(dirname(join(project, file)), { recursive: true });
  writeFileSync(join(project, file), text);
}

function edit(file, from, to) {
  const edited = read(file).replace(from, () => to);
  assert.notEqual(edited, read(file), `${file} has no ${from}`);
  write(file, edited);
}

const withFileNames = (codes) => codes.map((code) => /^\/\/ (\S+)\n(.*)$/s.exec(code).slice(1));

function applyCode(text) {
  for (const [file, code] of withFileNames(codeBlocks(text, "ts"))) write(file, code);
  for (const [file, diff] of withFileNames(codeBlocks(text, "diff"))) {
    edit(file, diff.replace(/^\+.*\n/gm, "").replace(/^ /gm, ""), diff.replace(/^[ +]/gm, ""));
  }
}

/** Runs the commands of step 5. */
async function runCommands() {
  for (const line of codeBlocks(adding, "sh")[0].trim().split("\n")) {
    await mustRun(line.split(" "), { cwd: project });
  }
}

/** Runs the curl of step 6 against a server on another port. */
async function book(server, idempotencyKey = "first-booking") {
  const script = codeBlocks(adding, "sh")[1]
    .replace("http://localhost:8787", server.url)
    .replace("first-booking", idempotencyKey);
  return JSON.parse((await mustRun(["bash", "-c", script], { cwd: project })).stdout);
}

const serve = () => startDevServer({ project, state: join(project, ".wrangler/state") });

test("the new resource gets its route, spec, tool, client types and tests", async (t) => {
  applyCode(adding);
  write(
    "client/typed.ts",
    `import type { Client } from "./index.ts";
    export async function dayOf(client: Client): Promise<string> {
      // @ts-expect-error The room is missing.
      await client.call("POST /bookings", { day: "2030-05-01" });
      return (await client.call("POST /bookings", { room: "A", day: "2030-05-01" })).data.day;
    }`,
  );
  await runCommands();
  const listed = await mustRun(
    ["npm", "test", "--", "every-operation", "--reporter=verbose", "-t", "createBooking"],
    { cwd: project },
  );
  assert.match(listed.output, /✓.*createBooking > commits in one batch/);

  // The shared tests must notice a resource that forgets whose records are whose.
  const leaks = {
    "src/resources/bookings/get-booking.ts": ", eq(bookings.accountId, v.accountId)",
    "src/resources/bookings/list-bookings.ts": "visible: eq(bookings.accountId, v.accountId),",
  };
  for (const [file, condition] of Object.entries(leaks)) edit(file, condition, "");
  const leaking = await run(["npm", "test", "--", "every-operation", "-t", "Booking"], {
    cwd: project,
  });
  assert.match(leaking.output, /FAIL.*getBooking > answers another account's id/);
  assert.match(leaking.output, /FAIL.*listBookings > lists nothing of another account's/);
  for (const [file, code] of withFileNames(codeBlocks(adding, "ts"))) write(file, code);

  const server = await serve();
  t.after(() => server.stop());
  const first = await book(server);
  assert.equal(first.data.room, "Garden");
  assert.deepEqual((await book(server)).data, first.data);
  assert.equal((await book(server, "another")).error_code, "ROOM_TAKEN");

  const spec = await (await fetch(`${server.url}/openapi.json`)).json();
  assert.match(spec.paths["/bookings"].post.responses[409].description, /ROOM_TAKEN/);
  assert.equal((await fetch(`${server.url}/errors/room-taken`)).status, 200);
});

test("the shop comes out, and what is left still passes", async (t) => {
  for (const path of codeBlocks(removing, "text")[0].trim().split("\n")) {
    rmSync(join(project, path), { recursive: true });
  }
  const shopImport = /^import \{ (\w+) \} from ".\/resources\/(?:orders|products|events)\/.*\n/gm;
  const names = [...read("src/app.ts").matchAll(shopImport)].map(([, name]) => name);
  edit("src/app.ts", shopImport, "");
  edit(
    "src/app.ts",
    new RegExp(`^  (${names.join("|")}),\n|, (pruneEvents|wakeWebhookSender)`, "gm"),
    "",
  );
  edit("src/index.ts", /^.*WebhookSender.*\n/gm, "");
  edit("wrangler.toml", /^.*WebhookSender.*\n/gm, "");
  edit("src/resources/scopes.ts", /^.*"(products|orders):.*\n/gm, "");
  write(
    "test/support/preparations.ts",
    `export const PREPARATIONS = { ${read("test/support/preparations.ts").match(/createBooking.*/)} };`,
  );
  applyCode(removing);
  await runCommands();

  // On the old state, so that the migration meets the shop's rows and the booking.
  const server = await serve();
  t.after(() => server.stop());
  assert.equal((await book(server)).meta.replayed, true);
  assert.equal((await fetch(`${server.url}/orders`)).status, 404);
});
