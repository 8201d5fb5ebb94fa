// Three things that each slow a cold start by about a twentieth, and come in with a single line.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildWorker } from "../bench/build.ts";

const { code, sourceMap } = buildWorker();

test("of Zod's translations, the bundle has English alone", () => {
  const { sources } = JSON.parse(sourceMap);
  assert.deepEqual(sources.join("\n").match(/(?<=zod\/v4\/locales\/)(?!index).*/g), ["en.js"]);
});

test("the bundle imports none of Node's modules", () => {
  const imported = code.match(/(?<=\b(from|import) ?")(node|cloudflare):[^"]+/g);
  assert.deepEqual([...new Set(imported)], ["cloudflare:workers"]);
});

// The bundler escapes other characters in strings, but not in regular expressions or String.raw.
test("the bundle is ASCII, so the runtime reads it at one byte a character", () => {
  assert.deepEqual(code.match(/.{0,30}\P{ASCII}.{0,30}/gu), null);
});
