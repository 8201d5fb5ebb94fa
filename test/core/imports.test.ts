// Which way the imports run. Biome finds a circle of files, but not one of folders.
import { expect, it } from "vitest";

const sources = import.meta.glob("../../src/**/*.ts", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** Each as `[from, to]`, in paths within src/. */
const imports = Object.entries(sources).flatMap(([path, source]) => {
  const from = path.replace("../../src/", "");
  return (source.match(/(?<=(?:from|import) ?\(?")(\.|#core)[^"]*/g) ?? []).map((target) => [
    from,
    target === "#core" ? "core/index.ts" : new URL(target, `file:///${from}`).pathname.slice(1),
  ]);
});

/** The imports between the files and folders that lie directly in `folder`. */
function importsWithin(folder) {
  return imports
    .filter((ends) => ends.every((path) => path.startsWith(folder)))
    .map((ends) => ends.map((path) => path.slice(folder.length).split("/")[0]))
    .filter(([from, to]) => from !== to);
}

/** Strips what imports nothing or is imported by nothing. Whatever is left goes round. */
function circlesIn(edges) {
  const [importers, imported] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
  const left = edges.filter(([from, to]) => imported.has(from) && importers.has(to));
  return left.length < edges.length
    ? circlesIn(left)
    : [...new Set(left.map((edge) => edge.join(" > ")))];
}

it("runs one way between the parts of core/", () => {
  const edges = importsWithin("core/");
  expect(edges).toContainEqual(["operations", "sql"]);
  expect(circlesIn(edges)).toEqual([]);
  expect(circlesIn([...edges, ["sql", "operations"]])).toContain("sql > operations");
});

it("runs one way between resources", () => {
  expect(circlesIn(importsWithin("resources/"))).toEqual([]);
});

it("never leads out of core/", () => {
  expect(
    imports.filter(([from, to]) => from.startsWith("core/") && !to.startsWith("core/")),
  ).toEqual([]);
});
