import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";

/** No sideways scroll, and nothing for axe. Set SCREENSHOTS to a folder to see the page too. */
export async function inspect(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  const width = await page.evaluate("document.documentElement.scrollWidth");
  assert.equal(width, page.viewportSize().width, name);
  await page.evaluate(axe.source);
  // Describing every element that passes, and sending that here, takes longer than the check.
  const violations = await page.evaluate(
    'axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations)',
  );
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${name}: ${id} ${nodes[0].html}`),
    [],
  );
}
