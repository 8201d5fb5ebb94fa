// The feed and the webhook, for resources that they have never heard of.
import { env } from "cloudflare:workers";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { defineEvent, defineWrite, fields } from "#core";
import { deployment, must, send } from "../../support/http.ts";
import { inNode } from "../../support/in-node.ts";
import { adminKey, newKey } from "../../support/keys.ts";
import { soon, startRunner } from "../../support/runner.ts";
import { described, workerOf } from "./workshop.ts";

const Note = z.object({ id: z.string(), pinned: z.boolean() });
const noteWritten = defineEvent("note.written", Note);
const bellRung = defineEvent("bell.rung", z.object({ id: z.string() }), {
  allAccountsScope: "bells:watch",
});

const worker = workerOf(
  {
    scopes: { "notes:read": "See notes", "notes:write": "Write notes" },
    events: [noteWritten],
    operations: [
      defineWrite({
        ...described,
        id: "writeNote",
        route: "POST /notes",
        scope: "notes:write",
        input: fields({}),
        output: z.object({}),
        handler: () => ({
          writes: [
            noteWritten.record({ id: "n1", pinned: true, secret: "not in the schema" }),
            bellRung.record({ id: "b1" }),
          ],
          data: {},
        }),
      }),
    ],
  },
  { scopes: { "bells:read": "Hear bells", "bells:watch": "Hear all bells" }, events: [bellRung] },
);
const via = deployment({}, worker);

/** createApiKey knows only the real API's scopes. */
async function keyWith(scopes, { account_id } = {}) {
  const made = await newKey({ account_id });
  const update = env.DB.prepare("update api_keys set scopes = ? where id = ?");
  await update.bind(JSON.stringify(scopes), made.id).run();
  return made;
}
const typesFor = async ({ key }) =>
  (await must("GET /events", { key, via })).map(({ type }) => type);

beforeEach(() => env.DB.exec("delete from events; delete from webhook_progress"));

it("shows a key only the events of the resources that it may read", async () => {
  const writer = await keyWith(["notes:write"]);
  await must("POST /notes", { key: writer.key, via });

  expect((await send("GET /events", { key: writer.key, via })).status).toBe(403);
  expect(await typesFor(await keyWith(["notes:read"], writer))).toEqual(["note.written"]);
  expect(await typesFor(await keyWith(["bells:read"], writer))).toEqual(["bell.rung"]);
  expect(await typesFor(await keyWith(["notes:read", "bells:read"]))).toEqual([]);
  const watcher = await keyWith(["notes:read", "bells:read", "bells:watch"]);
  expect(await typesFor(watcher)).toEqual(["bell.rung"]);
  expect(await typesFor({ key: await adminKey() })).toEqual(["note.written", "bell.rung"]);
});

it("posts each with its record under its own name, and only the schema's members", async () => {
  const port = await inNode("startReceiver");
  onTestFinished(() => inNode("stopReceiver"));
  const settings = { WEBHOOK_URL: `http://127.0.0.1:${port}/`, WEBHOOK_SECRET: "a".repeat(32) };
  await startRunner({ settings });
  const key = await adminKey();
  await must("POST /notes", { key, via: deployment(settings, worker) });

  const events = await must("GET /events", { key, via });
  expect(events.map(({ note, bell }) => note ?? bell)).toEqual([
    { id: "n1", pinned: true },
    { id: "b1" },
  ]);
  const received = async () => (await inNode("received")).map(({ body }) => JSON.parse(body));
  await soon(received).toEqual(expect.arrayContaining(events));
});
