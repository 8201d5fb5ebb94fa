// Fits a page of the template's docs to a new project.

/** A line that names something which a new project lacks. */
const ABOUT_TOOLING =
  /\bbench\/|\bcreate\/|\.ci\/|e2e\/|performance\.md|CHANGELOG|run (bench|test:e2e|create:)|create.edge-orders/;

/** @param {string} page */
export const withoutTooling = (page) =>
  page
    .split("\n")
    .filter((line) => !ABOUT_TOOLING.test(line))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/\n+$/, "\n");
