// `npm run client:build`: writes the client as a package that the API's customers can install.

import { createTestHarness, unstable_readConfig } from "wrangler";
import { fail, readOptions } from "./cli.ts";
import { writePackage } from "./client/package.ts";
import type { Spec } from "./client/wire-types.ts";
import { wireTypesOf } from "./client/wire-types.ts";

const FOLDER = "dist/client";

const options = readOptions("npm run client:build -- [--scopes a,b] [--name @you/client]", {
  scopes: { type: "string", multiple: true, default: [] },
  name: { type: "string" },
});

/** From the Worker itself, run for a moment, so the types are what it serves. */
async function readSpec(scopes: string[]): Promise<Spec> {
  // Or wrangler would call Cloudflare for `request.cf`, which the spec does not use.
  process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
  const worker = {
    configPath: "wrangler.toml",
    vars: { ERROR_FORMAT: "problem", SANDBOX: "false" },
  };
  const server = createTestHarness({ workers: [worker] });
  await server.listen();
  const answer = await server.fetch(
    `/openapi.json?${new URLSearchParams({ scopes: `${scopes}` })}`,
  );
  const body = await answer.json();
  await server.close();
  return answer.ok ? (body as Spec) : fail((body as { detail: string }).detail);
}

const spec = await readSpec(options.scopes);
const name = options.name ?? `${unstable_readConfig({}).name}-client`;
writePackage(FOLDER, { ...spec.info, name }, await wireTypesOf(spec));
console.log(`Wrote ${name} ${spec.info.version}. Pack it with: npm pack ./${FOLDER}`);
