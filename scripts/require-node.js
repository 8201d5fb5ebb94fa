// Stops a Node that is too old, with a reason. It is plain JavaScript, so that such a Node loads it.
import { readFileSync } from "node:fs";
import { URL } from "node:url";

const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const [needed] = engines.node.match(/\d+/);

if (Number.parseInt(process.versions.node, 10) < Number(needed)) {
  console.error(
    `This needs Node ${needed} or later, but is running on Node ${process.versions.node}.\n` +
      "Install a newer one from https://nodejs.org or with your version manager, and try again.",
  );
  process.exit(1);
}
