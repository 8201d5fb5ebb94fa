// Follows docs/your-own-resource.md and docs/authoring.md in a new project, with their own code.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { codeBlocks } from "./support/code-blocks.ts";
import { startDevServer } from "./support/dev-server.ts";
import { editorOf } from "./support/follow-docs.ts";
import { run } from "./support/processes.ts";
import { KINDS, scaffold } from "./support/scaffold.ts";

for (const { kind, blank, args } of KINDS) {
  describe(`the guide in ${kind}`, async () => {
    const project = await scaffold({ args });
    const { read, write, edit, saveFiles, register, shell } = editorOf(project);
    const [adding, withoutNotes] = read("docs/your-own-resource.md").split(
      "## Taking the example out",
    );
    const removing = blank ? withoutNotes : read("docs/shop.md").split("## Taking the shop out")[1];
    const [allCommands, curls] = codeBlocks(adding, "sh");
    // new-project.test.ts runs the whole suite. These are the tests that a new resource changes.
    const commands = allCommands.replace(
      "npm test",
      "npm test -- --reporter=verbose bookings every-operation discovery",
    );

    async function book(server, idempotencyKey = "first-booking") {
      const script = curls
        .replaceAll("http://localhost:8787", server.url)
        .replace("first-booking", idempotencyKey);
      return JSON.parse((await shell(script)).stdout);
    }

    async function serve(t) {
      const server = await startDevServer({ project, state: join(project, ".wrangler/state") });
      t.after(() => server.stop());
      return server;
    }

    it("the new resource gets its routes, spec, client types and tests", async (t) => {
      saveFiles(adding);
      register("bookings");
      write(
        "client/typed.ts",
        `import type { Client } from "./index.ts";
    export async function priceOf(client: Client, starts_at: string): Promise<number> {
      // @ts-expect-error The room is missing.
      await client.call("POST /bookings", { starts_at, hours: 1 });
      return (await client.call("POST /bookings", { room_id: "", starts_at, hours: 1 })).data.price;
    }`,
      );
      const { output } = await shell(commands);
      assert.match(output, /✓.*createBooking > commits in one batch/);
      assert.match(output, /✓.*gives the room to one of ten/);

      const server = await serve(t);
      const first = await book(server);
      assert.equal(first.data.price, 5000);
      assert.deepEqual((await book(server)).data, first.data);
      assert.equal((await book(server, "another")).error_code, "ROOM_TAKEN");

      const get = async (path) => (await fetch(server.url + path)).json();
      assert.equal((await get("/rooms")).data[0].name, "Garden");
      const { paths, components } = await get("/openapi.json");
      const conflict = paths["/bookings"].post.responses[409].$ref.split("/").at(-1);
      assert.match(components.responses[conflict].description, /ROOM_TAKEN/);
      assert.equal((await fetch(`${server.url}/errors/room-taken`)).status, 200);
    });

    it("the shared tests notice a resource that forgets whose records are whose", async (t) => {
      t.after(() => saveFiles(adding));
      const isOwn = "eq(bookings.accountId, caller.accountId)";
      edit("src/resources/bookings/get-booking.ts", isOwn, "undefined");
      edit("src/resources/bookings/list-bookings.ts", isOwn, "undefined");
      const { output } = await run(["npm", "test", "--", "every-operation", "-t", "Booking"], {
        cwd: project,
      });
      assert.match(output, /FAIL.*getBooking > answers another account's id/);
      assert.match(output, /FAIL.*listBookings > lists nothing of another account's/);
    });

    it("the reference's examples work, and the example comes out", async (t) => {
      const reference = read("docs/authoring.md");
      saveFiles(reference);
      register("signup");
      register("files");
      write("wrangler.toml", `${read("wrangler.toml")}\n${codeBlocks(reference, "toml")[0]}`);
      const extensions = codeBlocks(reference, "ts").find((code) => code.startsWith("extensions"));
      edit(
        "src/resources/bookings/index.ts",
        /^.*"#core";([\s\S]*)export const bookings = ([\s\S]*)operations: \[/,
        `import { eq } from "drizzle-orm";
    import { db, defineResource } from "#core";
    import { accountClosing } from "../accounts/close-account.ts";
    import { renameRoom } from "./rename-room.ts";
    import { bookings } from "./tables.ts";
    $1 const resource = $2 ${extensions} operations: [renameRoom, `,
      );
      edit("src/resources/bookings/index.ts", /$/, "export { resource as bookings };\n");

      const [deletions] = codeBlocks(removing, "sh");
      await shell(deletions);
      for (const name of /src\/resources\/\{?([\w,]+)/.exec(deletions)[1].split(",")) {
        edit("src/app.ts", new RegExp(`^import \\{ ${name} \\}.*\n`, "m"), "");
        edit("src/app.ts", new RegExp(`(resources: \\[[^\\]]*?)\\b${name},`), "$1");
      }
      saveFiles(removing);
      await shell(commands);

      // On the old state, so that the migration meets the example's rows and the booking.
      const server = await serve(t);
      assert.equal((await book(server)).meta.replayed, true);
      assert.equal((await fetch(`${server.url}/${blank ? "notes" : "orders"}`)).status, 404);

      const signedUp = await fetch(`${server.url}/signup`, {
        method: "POST",
        headers: { "Idempotency-Key": crypto.randomUUID() },
        body: JSON.stringify({ name: "Corner café" }),
      });
      const { secret } = (await signedUp.json()).data;
      const as = (key) => ({ headers: { Authorization: `Bearer ${key}` } });
      const me = await (await fetch(`${server.url}/me`, as(secret))).json();
      assert.equal(me.data.budget.remaining, 5000);

      const upload = (key) =>
        fetch(`${server.url}/files/a`, { method: "PUT", body: "a", ...as(key) });
      assert.equal((await upload(secret)).status, 403);
      assert.equal((await upload(server.keys.admin)).status, 204);
    });
  });
}
