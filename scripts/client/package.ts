// Compiles client/ into a folder that `npm pack` takes.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, URL } from "node:url";

const TSC = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));

/** `npm run check` checks the client. Here it is only translated. */
const COMPILER_OPTIONS = [
  ...["--ignoreConfig", "--noCheck", "--declaration", "--rewriteRelativeImportExtensions"],
  ...["--target", "esnext", "--module", "preserve"],
];

interface About {
  name: string;
  title: string;
  version: string;
}

const manifestOf = ({ name, title, version }: About): object => ({
  name,
  version,
  description: `A typed client for ${title}, with safe retries and tools for a model.`,
  type: "module",
  sideEffects: false,
  exports: "./index.js",
  engines: { node: ">=26" },
});

const readmeOf = ({ name, title }: About): string => `# ${name}

A typed client for ${title}. It makes each write's idempotency key, and retries when that is safe.

\`\`\`ts
import { createClient, createTools } from "${name}";

const client = createClient({ baseUrl, apiKey });
const { data } = await client.call("GET /me");

// The same operations, for a model.
const tools = await createTools(client);
\`\`\`

A failed call rejects with an \`ApiError\`. The API explains its operations at \`/docs\`, and each \`code\` at \`/errors\`.
`;

export function writePackage(folder: string, about: About, wireTypes: string): void {
  using source = mkdtempDisposableSync(join(tmpdir(), "client-"));
  cpSync("client", source.path, { recursive: true });
  writeFileSync(join(source.path, "wire.ts"), wireTypes);

  rmSync(folder, { recursive: true, force: true });
  const command = [TSC, ...COMPILER_OPTIONS, "--outDir", resolve(folder), "index.ts"];
  execFileSync(process.execPath, command, { cwd: source.path, stdio: "inherit" });
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifestOf(about), null, 2)}\n`);
  writeFileSync(join(folder, "README.md"), readmeOf(about));
}
