// Follows the example in docs/tasks.md as a reader would.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { createClient } from "../client/index.ts";
import { copyProject } from "./support/copy-project.ts";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, ROOT } from "./support/processes.ts";
import { startReceiver } from "./support/receiver.ts";

const MAIL_SECRET = "b".repeat(32);

async function projectWithExample() {
  const project = copyProject();
  for (const path of ["drizzle.config.ts", "vitest.config.ts", "test", "client"]) {
    cpSync(join(ROOT, path), join(project, path), { recursive: true });
  }
  const page = readFileSync(join(ROOT, "docs/tasks.md"), "utf8");
  for (const [, path, code] of page.matchAll(/^`((?:src|test)\/\S+)`\n\n```ts\n(.*?)^```/gms)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), code);
  }
  const app = join(project, "src/app.ts");
  const listed = readFileSync(app, "utf8").replace("resources: [", "resources: [mail, ");
  writeFileSync(app, `import { mail } from "./resources/letters/index.ts";\n${listed}`);
  await mustRun(["npm", "run", "db:generate"], { cwd: project });
  await mustRun(["npx", "--no-install", "tsc"], { cwd: project });
  await mustRun(["npm", "test", "--", "letters"], { cwd: project });
  return project;
}

test("the example compiles, sends a letter and takes its callback", async (t) => {
  const { events: sent, settings } = await startReceiver(t);
  const vars = { MAIL_URL: settings.WEBHOOK_URL, MAIL_SECRET };
  const server = await startDevServer({ project: await projectWithExample(), vars });
  t.after(() => server.stop());

  const client = createClient({ baseUrl: server.url, apiKey: server.keys.admin });
  const { data: letter } = await client.call("POST /letters", { to: "someone@example.com" });
  for (let tries = 0; tries < 300 && sent.length === 0; tries++) await sleep(100);
  assert.deepEqual(sent, [{ id: letter.id, to: "someone@example.com" }]);

  async function callBack(secret) {
    const [body, now] = [JSON.stringify({ delivered: letter.id }), new Date()];
    const headers = {
      "webhook-id": "msg_1",
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign("msg_1", now, body),
    };
    return (await fetch(`${server.url}/hooks/mail`, { method: "POST", headers, body })).status;
  }
  assert.equal(await callBack("c".repeat(32)), 400);
  assert.equal(await callBack(MAIL_SECRET), 200);
});
