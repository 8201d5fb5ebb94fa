// Wrangler's build step: /docs needs two of Swagger UI's files as static assets.
import { cpSync } from "node:fs";
import { createRequire } from "node:module";

const { resolve } = createRequire(import.meta.url);

for (const file of ["swagger-ui-bundle.js", "swagger-ui.css"]) {
  cpSync(resolve(`swagger-ui-dist/${file}`), `${import.meta.dirname}/../public/assets/${file}`);
}
