// The screens that a resource gets from its declarations alone.
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, it } from "vitest";
import { accounts } from "../../src/resources/accounts/index.ts";
import { signIn } from "../../src/sign-in/index.ts";
import { webConsole } from "../../src/transports/console/index.ts";
import { createWorker } from "../../src/worker.ts";
import { newAdmin } from "../support/calls.ts";
import { apiOf, useTables } from "../support/declared.ts";
import { connectionLost, interceptStorage } from "../support/faults.ts";
import { deployment, times } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";
import { library, TABLES } from "./library.ts";
import { personWith } from "./person.ts";

useTables(TABLES);
beforeEach(async () => void (await env.DB.exec("delete from console_books")));

const worker = createWorker(apiOf(signIn, webConsole, accounts, library));
const via = deployment({ CURRENCY: "EUR" }, worker);
const stored = async () => (await env.DB.prepare("select * from console_books").all()).results;
const ATLAS = { name: "Atlas", fee: "12.50" };

async function open(path: string, language?: string) {
  return (await personWith(await newAdmin(), via, language)).open(path);
}
const newBookForm = (language?: string) => open("/console/do/addBook", language);

/** "Book 1" is the oldest. */
const shelve = (count: number) =>
  env.DB.prepare(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < ?)
     insert into console_books (id, name, fee) select 'book_' || i, 'Book ' || i, i from n`,
  )
    .bind(count)
    .run();

it("leads from the navigation to a list, a form and the new record", async () => {
  const list = await (await open("/console")).follow("Books");
  expect(list.text).toContain("No books here yet");
  const book = await (await list.follow("Add a book")).press("Add a book", ATLAS);
  expect(book.text).toMatch(/Atlas .*Done: Add a book\..* Fee €12\.50/);
  expect((await book.follow("Books")).text).toMatch(/Atlas €12\.50/);
});

it("shows only what the key may do, and refuses the rest", async () => {
  const { open, browser } = await personWith(await newKey(), via);
  const list = await open("/console/books");
  expect(list.menu).toEqual(["Home", "Books", "Your key"]);
  expect(list.text).not.toContain("Add a book");
  expect((await open("/console/accounts")).status).toBe(403);
  expect((await browser.post("/console/do/addBook?form=1", ATLAS)).status).toBe(403);
  expect(await stored()).toEqual([]);
});

it("shows stored text as text", async () => {
  const name = `<b>"A" & 'B'</b>`;
  const book = await (await newBookForm()).press("Add a book", { ...ATLAS, name, blurb: name });
  const pages = [book, await book.follow("Books"), await book.follow("Edit")];
  for (const { html, text } of [...pages, await open("/console/do/lendBooks")]) {
    expect(html).not.toContain("<b>");
    expect(text).toContain(name);
  }
});

it("logs a form as one line, which names its operation", async () => {
  const admin = await newAdmin();
  const { browser } = await personWith(admin, via);
  const answer = await browser.post("/console/do/addBook?form=1", ATLAS);
  expect(logsOf(answer)).toMatchObject([{ operation: "addBook", key_id: admin.id, status: 303 }]);
});

it("answers an address that leads nowhere with a page that leads on", async () => {
  for (const path of ["/nothing", "/books/book_0", "/books/%E0", "/do/changeBook", "/keys/x"]) {
    const page = await open(`/console${path}`);
    expect([page.status, page.menu[0]], path).toEqual([404, "Home"]);
  }
});

describe("a form", () => {
  it.each([
    ["de", "1.234,50", 123450, "1.234,50 €"],
    ["en", "1,234.50", 123450, "€1,234.50"],
    ["en", "19,99", 1999, "€19.99"],
    ["de", "20", 2000, "20,00 €"],
  ])("reads money as %s writes it: %s", async (language, fee, minor, shown) => {
    const book = await (await newBookForm(language)).press("Add a book", { ...ATLAS, fee });
    expect(await stored()).toMatchObject([{ fee: minor }]);
    expect(book.text).toContain(shown);
  });

  it.each([
    ["en", "1,000", "Receipt book_1 1000"],
    ["de", "1.000", "Receipt book_1 1000"],
    ["es", "1.000", "Receipt book_1 1000"],
    ["fr", "1 000", "Receipt book_1 1000"],
    ["en", "-1,000", "The least is 1."],
    ["en", "1.000", "Enter a whole number"],
    ["de", "1,000", "Enter a whole number"],
    ["en", "1,00", "Enter a whole number"],
  ])("reads a whole number only as %s groups it: %s", async (language, weeks, outcome) => {
    const form = await open("/console/do/lendBooks", language);
    const typed = { "lines[0].book_id": "book_1", "lines[0].weeks": weeks };
    expect((await form.press("Lend books", typed)).text).toContain(outcome);
  });

  it("takes and shows times in UTC, and says so", async () => {
    const form = await newBookForm("de");
    expect(form.text).toMatch(/Due \(UTC, optional\).*It is now [\d., :]+ UTC/);
    const book = await form.press("Add a book", { ...ATLAS, due_at: "2099-05-01T09:30" });
    expect(book.text).toContain("01.05.2099, 09:30 UTC");
    expect((await book.follow("Edit")).values.due_at).toEqual(["2099-05-01T09:30"]);
  });

  it("links to a record that an error names", async () => {
    await (await newBookForm()).press("Add a book", { name: "Atlas", fee: "0.01" });
    const refused = await (await newBookForm()).press("Add a book", { name: "Map", fee: "0.01" });
    expect(refused.text).toContain("This is kept for book Atlas");
    expect((await refused.follow("Atlas")).text).toContain("€0.01");
  });

  it("puts every error beside its field, in a person's words, and keeps what was typed", async () => {
    const typed = { name: "x".repeat(41), blurb: "Two\r\nlines", fee: "1.234", due_at: "soon" };
    const refused = await (await newBookForm()).press("Add a book", typed);
    expect(refused.status).toBe(422);
    expect(refused.errors).toEqual({
      name: "Use at most 40 characters.",
      fee: expect.stringContaining("could be read in two ways"),
      due_at: "Enter a date and a time.",
    });
    for (const [name, value] of Object.entries(typed))
      expect(refused.values[name]).toEqual([value]);

    const again = await refused.press("Add a book", { name: "", fee: "20000", due_at: "" });
    expect(again.errors).toEqual({ name: "Fill this in.", fee: "The most is €10,000.00." });
    await again.press("Add a book", { ...ATLAS, due_at: "2099-05-01T09:30" });
    expect(await stored()).toMatchObject([
      { blurb: "Two\nlines", due_at: "2099-05-01T09:30:00.000Z" },
    ]);
  });

  it("counts once however often it is sent, and a new form counts again", async () => {
    const form = await newBookForm();
    const pages = await times(5, () => form.press("Add a book", ATLAS));
    expect(await stored()).toHaveLength(1);
    expect(pages.filter(({ text }) => text.includes("counted once"))).toHaveLength(4);

    await (await (await pages[0].follow("Books")).follow("Add a book")).press("Add a book", ATLAS);
    expect(await stored()).toHaveLength(2);
  });

  it("keeps its key while the outcome is unknown", async () => {
    const form = await newBookForm();
    let isDown = false;
    const { stop } = interceptStorage(async (call, proceed) => {
      const result = await proceed();
      isDown ||= Boolean(call.writes);
      return isDown ? Promise.reject(connectionLost()) : result;
    });
    const unsure = await form.press("Add a book", ATLAS).finally(stop);
    expect(unsure.text).toContain("not known whether this went through");
    expect((await unsure.press("Add a book")).text).toContain("counted once");
    expect(await stored()).toHaveLength(1);
  });

  it("asks before it is used a second time with other values", async () => {
    const form = await newBookForm();
    await form.press("Add a book", ATLAS);
    const asked = await form.press("Add a book", { ...ATLAS, name: "Almanac" });
    expect(asked.text).toContain("already been sent with other values");
    expect(await stored()).toHaveLength(1);
    await asked.press("Add a book");
    expect(await stored()).toHaveLength(2);
  });

  it("shares the key's rate limit, and loses nothing to it", async () => {
    const admin = await newAdmin({ rate_limit: { limit: 1, window_seconds: 3600 } });
    const { open } = await personWith(admin, via);
    const refused = await (await open("/console/do/addBook")).press("Add a book", ATLAS);
    expect([refused.status, refused.values.name]).toEqual([429, ["Atlas"]]);
    expect((await open("/console")).status).toBe(429);
    expect(await stored()).toEqual([]);
  });

  it("is refused from another site", async () => {
    const { browser } = await personWith(await newAdmin(), via);
    const headers = { Origin: "https://elsewhere.example" };
    expect((await browser.post("/console/do/addBook?form=1", ATLAS, headers)).status).toBe(403);
    expect(await stored()).toEqual([]);
  });

  it("warns before what cannot be undone, and then leaves the record's page", async () => {
    await shelve(1);
    const form = await (await open("/console/books/book_1")).follow("Pulp a book");
    expect(form.text).toContain("This cannot be undone");
    expect(await stored()).toHaveLength(1);
    for (const _ of [1, 2]) {
      expect((await form.press("Pulp a book")).text).toMatch(/Done: Pulp a book.*No books/);
    }
  });
});

describe("an edit form", () => {
  async function editForm() {
    const typed = { ...ATLAS, blurb: "\r\nMaps,\r\nmostly" };
    const book = await (await newBookForm("de")).press("Add a book", typed);
    await env.DB.exec("update console_books set due_at = '2099-05-01T09:30:15.000Z'");
    return book.follow("Edit");
  }

  it("shows the current values, and sends only what changed", async () => {
    const form = await editForm();
    expect(form.values).toMatchObject({ name: ["Atlas"], fee: ["12,50"] });
    await env.DB.exec("update console_books set fee = 99, blurb = 'Theirs'");
    await form.press("Save", { name: "World atlas" });
    expect(await stored()).toMatchObject([
      { name: "World atlas", fee: 99, blurb: "Theirs", due_at: "2099-05-01T09:30:15.000Z" },
    ]);
  });

  it("clears a field that is emptied, or says that it cannot", async () => {
    const refused = await (await editForm()).press("Save", { name: " ", blurb: "" });
    expect(refused.errors).toEqual({ name: "This cannot be empty." });
    await refused.press("Save", { name: "Atlas" });
    expect(await stored()).toMatchObject([{ name: "Atlas", blurb: null }]);
  });
});

describe("with thousands of records", () => {
  beforeEach(async () => void (await shelve(2500)));

  it("a list pages and searches, and opens a record that has no get operation", async () => {
    const second = await (await open("/console/books")).follow("Next page");
    expect(second.text).toMatch(/Book 2480 .*Book 2461 /);
    expect((await second.follow("Book 2470")).text).toContain("€24.70");
    const found = await open("/console/books?find=1234+BOOK");
    expect((await found.follow("Book 1234")).text).toContain("€12.34");
  });

  it("a list finds a record by its short number", async () => {
    await env.DB.exec("update console_books set id = 'book_00793c90' where id = 'book_7'");
    for (const typed of ["%23793C90", "793c90"]) {
      expect((await open(`/console/books?find=${typed}`)).text).toContain("Book 7 €0.07");
    }
  });

  it("lines are added, ids are found by name, and an error finds its line past a blank one", async () => {
    let form = await (await open("/console")).follow("Lend books");
    expect(form.text).not.toContain("Book 1234");
    form = await form.press("Add a line");
    form = await form.press("Add a line");
    // As Enter in the search box would, also when a choice has been made.
    form = await form.press("Lend books", { "lines[2].book_id:search": "book 1235" });
    form = await form.press("Lend books", { "lines[2].book_id:search": "book 1234" });
    expect(form.values["lines[2].book_id"]).toEqual(["book_1234"]);

    const first = { "lines[0].book_id": "book_2500", "lines[0].weeks": "1" };
    form = await form.press("Lend books", { ...first, "lines[2].weeks": "3" });
    expect(form.errors).toEqual({ "lines[2].weeks": "This is unlucky." });
    const done = await form.press("Lend books", { "lines[2].weeks": "2" });
    expect(done.text).toContain("Receipt book_2500 1,book_1234 2");
  });
});
