// Wrangler's build step: /docs needs two of Swagger UI's files as static assets.
import { cpSync } from "node:fs";
import { URL } from "node:url";

for (const file of ["swagger-ui-bundle.js", "swagger-ui.css"]) {
  const source = new URL(import.meta.resolve(`swagger-ui-dist/${file}`));
  cpSync(source, `${import.meta.dirname}/../public/assets/${file}`);
}
