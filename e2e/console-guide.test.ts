// The resource of docs/your-own-resource.md, used in /console with no code for it.
import { test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { consoleTab } from "./support/console.ts";
import { startDevServer } from "./support/dev-server.ts";
import { editorOf } from "./support/follow-docs.ts";
import { scaffold } from "./support/scaffold.ts";

test("a person adds a room, books it and cancels", async (t) => {
  const project = await scaffold();
  const { read, saveFiles, register, shell } = editorOf(project);
  saveFiles(read("docs/your-own-resource.md").split("## Taking the shop out")[0]);
  register("bookings");
  await shell("npm run db:generate");
  const server = await startDevServer({ project });
  t.after(() => server.stop());

  const who = { url: `${server.url}/console`, key: server.keys.admin, name: "guide" };
  const { page, click, fill, sees } = await consoleTab(await launchBrowser(t), who);

  await click("Rooms", "Add a room");
  await fill({ Name: "Garden", "Time zone": "UTC", Opens: "8", Closes: "7", "Hourly price": "25" });
  await click("Add a room");
  await sees(/Closes This must be after “Opens”/);
  await fill({ Opens: "0", Closes: "23" });
  await click("Add a room");
  await sees(/Garden.*Hourly price \$25\.00/);

  for (const outcome of [
    /Room Garden.*Price \$25\.00/,
    /The room is booked for some of that time/,
  ]) {
    await click("Bookings", "Book a room");
    await fill({ Room: "Garden · UTC", Starts: "2099-05-06T12:00", Hours: "1" });
    await click("Book a room");
    await sees(outcome);
  }

  await click("Bookings");
  await sees(/Booked Garden May 6, 2099, 12:00 PM/);
  await click(await page.locator("td a").first().innerText(), "Cancel a booking");
  await sees(/The refund is in full.*cannot be undone/);
  await click("Cancel a booking");
  await sees(/Cancelled.*Refunded \$25\.00/);
});
