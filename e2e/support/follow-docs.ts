// Does to a project what a page of the docs tells its reader to do.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeBlocks } from "./code-blocks.ts";
import { mustRun } from "./processes.ts";

export function editorOf(project: string, { mayEditCore = false } = {}) {
  const read = (file: string) => readFileSync(join(project, file), "utf8");

  function write(file: string, text: string) {
    if (!mayEditCore)
      assert.doesNotMatch(file, /^src\/core\//, "The docs promise to leave core/ alone");
    mkdirSync(dirname(join(project, file)), { recursive: true });
    writeFileSync(join(project, file), text);
  }

  /** `to` is as in `String.replace`. */
  function edit(file: string, from: string | RegExp, to: string) {
    const edited = read(file).replace(from, to);
    assert.notEqual(edited, read(file), `${file} has no ${from}`);
    write(file, edited);
  }

  return {
    read,
    write,
    edit,
    /** Saves each code block that starts with the name of its file. */
    saveFiles(page: string) {
      for (const block of codeBlocks(page, "ts")) {
        const [, file, code = ""] = /^\/\/ (\S+)\n(.*)$/s.exec(block) ?? [];
        if (file) write(file, code);
      }
    },
    register(name: string) {
      const line = `import { ${name} } from "./resources/${name}/index.ts";`;
      edit("src/app.ts", /^import /m, `${line}\n$&`);
      edit("src/app.ts", /(resources: \[[^\]]*?),?\s*\]/, `$1, ${name}]`);
    },
    shell: (script: string) => mustRun(["bash", "-ec", script], { cwd: project }),
  };
}
