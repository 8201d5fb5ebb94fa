// The rules in lint/, as Biome runs them.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { ROOT, run, temporaryFolder } from "./support/processes.ts";

const inPlan = (code) => `defineWrite({ plan: (v) => ({ price: ${code} }) });`;
const inHandler = (code) => `defineWrite({ async handler(v) { ${code}; } });`;

const FLAGGED = [
  ...[
    "v.peak ? 3000 : 2000",
    "!v.peak",
    "v.price || 2000",
    "v.price === v.usual",
    'v.kind !== "hall"',
    "Boolean(v.peak)",
    "isOpen && v.peak ? 1 : 2",
    "new Date().toISOString()",
    "Date.now()",
    "Temporal.Now.instant()",
  ].map(inPlan),
  "defineWrite({ plan(v) { if (v.peak) return dear; return cheap; } });",
  "defineWrite({ plan({ peak }) { return peak ? 1 : 2; } });",
  "defineWrite({ plan: ({ peak }) => (peak ? 1 : 2) });",
  "defineWrite({ plan: (values) => (values.peak ? 1 : 2) });",
  "defineWrite({ plan: v => (v.peak ? 1 : 2) });",
  "function priceOf(v: Placeholders<Stay>) { return v.peak ? 1 : 2; }",
  "const priceOf = (v: Placeholders<Stay>) => (v.peak ? 1 : 2);",
  ...[
    "db.insert(rooms).values(room)",
    "await db.delete(rooms)",
    "if (v.isOld) db\n.update(rooms)\n.set(room)",
    "remind.enqueue({ id })",
    "changes[status].record(room)",
    "mustExist(rooms, isOwn, roomNotFound)",
    'if (v.isLate) invalidField("end", "It is late.")',
  ].map(inHandler),
];

const ALLOWED = [
  ...[
    "v.day && eq(rooms.day, v.day)",
    "v.note !== undefined ? a : b",
    "v.note === undefined",
    "v.note ?? null",
    "other.member ? a : b",
    "isTuned ? a : b",
    'new Date("2030-01-01")',
  ].map(inPlan),
  "defineWrite({ plan(v) { if (other.member) return v.a; return v.b; } });",
  "defineWrite({ plan: v => (other.member ? v.a : v.b) });",
  "defineWrite({ values: (v) => ({ price: v.peak ? 1 : 2, at: Date.now() }), plan: (v) => v });",
  'const account = { plan: isPaid ? "pro" : "free" };',
  "const account = { plan: user.plan || newPlan(Date.now()) };",
  ...[
    "return v.peak ? Date.now() : 2000",
    "writes.push(db.insert(rooms).values(room), remind.enqueue({ id }))",
    "return { writes: [db.delete(rooms), booked.record(room)] }",
    "controller.enqueue(chunk)",
    'throw invalidField("end", "It is late.")',
  ].map(inHandler),
];

it("flags the mistakes that no run can show, and nothing else", async () => {
  const folder = temporaryFolder();
  for (const path of ["biome.json", ".gitignore", "lint"]) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  mkdirSync(join(folder, "src"));
  const cases = [...FLAGGED, ...ALLOWED];
  for (const [index, code] of cases.entries())
    writeFileSync(join(folder, "src", `${index}.ts`), code);

  const biome = join(ROOT, "node_modules/.bin/biome");
  const { output } = await run([biome, "lint", "--reporter=github", "--max-diagnostics=none"], {
    cwd: folder,
  });
  const flagged = cases.filter((_, index) =>
    new RegExp(`::error title=plugin,file=(.*/)?${index}\\.ts,`).test(output),
  );
  assert.deepEqual(flagged, FLAGGED);
});
