// Fits a page of the template's docs to a new project.

/** A line that names something which a new project lacks. */
const ABOUT_TOOLING =
  /\bbench\/|\bcreate\/|\.ci\/|performance\.md|CHANGELOG|run (bench|test:e2e|create:)|create.edge-orders/;

/** @param {string} page */
export const withoutTooling = (page) =>
  page
    .split("\n")
    .filter((line) => !ABOUT_TOOLING.test(line))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/\n+$/, "\n");

/**
 * A dropped row or a longer name changes a column's width, and `npm run check` would object.
 * @param {string} page
 */
export const alignTables = (page) => page.replace(/(^\|.*\|\n)+/gm, alignTable);

/** @param {string} table */
function alignTable(table) {
  const [head = [], , ...body] = table
    .trim()
    .split("\n")
    .map((row) =>
      row
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  const widths = head.map((_, i) =>
    Math.max(3, ...[head, ...body].map((row) => row[i]?.length ?? 0)),
  );
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(" | ")} |\n`)
    .join("");
}
