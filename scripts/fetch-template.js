// Plain JavaScript, because the scaffolder uses it too, from inside node_modules.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/**
 * Installs a template into `folder`, and returns its root. Not `npm exec`, which keeps old copies.
 * @param {string} source A package, a tarball, a folder or a git URL.
 * @param {string} folder
 */
export function fetchTemplate(source, folder) {
  const version = /^(?:@[\w.-]+\/)?[\w.-]+@(?!.*:)|^create-[\w-]+$/.test(source)
    ? `npm:${source}`
    : source;
  const dependencies = { template: existsSync(source) ? `file:${resolve(source)}` : version };
  mkdirSync(folder, { recursive: true });
  // In a file, so that no shell sees it. On Windows only a shell can find npm.
  writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies }));
  const install =
    "npm install --install-links --ignore-scripts --no-audit --no-fund --loglevel=error";
  const { status } = spawnSync(install, {
    cwd: folder,
    shell: true,
    stdio: ["inherit", "ignore", "inherit"],
  });
  if (status !== 0) throw new Error(`npm could not fetch ${source}. It says why above.`);

  const root = join(folder, "node_modules/template");
  if (!existsSync(join(root, "create/index.js"))) throw new Error(`${source} is not the template.`);
  return root;
}
