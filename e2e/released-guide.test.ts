// A resource written from the guide of 0.1.0 keeps working, once registered as CHANGELOG.md says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "../client/index.ts";
import { startDevServer } from "./support/dev-server.ts";
import { editorOf } from "./support/follow-docs.ts";
import { ROOT } from "./support/processes.ts";
import { scaffold } from "./support/scaffold.ts";

test("the five files of the released guide work unchanged", async (t) => {
  const project = await scaffold();
  const { edit, saveFiles, register, shell } = editorOf(project);
  const template = editorOf(ROOT);
  saveFiles(template.read("e2e/fixtures/guide-0.1.0.md"));
  saveFiles(template.read("CHANGELOG.md").split("### If you have a resource of your own")[1]);
  register("bookings");
  edit(
    "test/support/preparations.ts",
    "export const PREPARATIONS = {\n",
    "$&  createBooking: () => ({ room: crypto.randomUUID() }),\n",
  );

  await shell("npm run db:generate && npx biome check --write src/app.ts && npm run check");
  const { output } = await shell("npm test -- every-op faults -t Booking --reporter=verbose");
  assert.match(output, /✓.*createBooking > commits in one batch/);
  assert.match(output, /✓.*listBookings > lists nothing of another account's/);

  const server = await startDevServer({ project });
  t.after(() => server.stop());
  const client = createClient({ baseUrl: server.url, apiKey: server.keys.admin });
  const stay = { room: "Garden", day: "2030-05-01" };
  const book = (idempotencyKey) => client.call("POST /bookings", stay, { idempotencyKey });
  const { data } = await book("first");
  assert.partialDeepStrictEqual(data, stay);
  assert.deepEqual((await book("first")).data, data);
  await assert.rejects(book("second"), ({ problem }) => problem.error_code === "ROOM_TAKEN");
  assert.deepEqual((await client.call("GET /bookings/{id}", { id: data.id })).data, data);
  assert.deepEqual((await client.call("GET /bookings", { day: stay.day })).data, [data]);
});
