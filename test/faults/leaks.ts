// What no answer and no log line may hold, whatever was sent.
import { expect } from "vitest";
import { logLines } from "../support/logs.ts";
import { MARKER } from "./inputs.ts";

const MARKED = new RegExp(MARKER, "i");
const STACK = /\bat \S+ \(|\.[jt]s:\d|\w+Error\b/;
const SQL = /SQLITE|D1_|constraint failed|\bselect\b.+\bfrom "|json_each/i;
const LIBRARY =
  /zod|drizzle|invalid input|unrecognized key|, received |unexpected token|\[object /i;
const UNFILLED = /\b(undefined|NaN)\b/;

/** A model reads these sentences as instructions. */
export function expectOwnWords(...sentences) {
  for (const leak of [MARKED, STACK, SQL, LIBRARY, UNFILLED]) {
    expect(sentences.join("\n")).not.toMatch(leak);
  }
}

export function expectCleanProblem(problem) {
  const { status, detail, next_action, errors, errors_omitted } = problem;
  const text = JSON.stringify(problem);
  expect(status, text).toBeLessThan(500);
  expectOwnWords(detail, next_action, ...errors.map(({ message }) => message));

  const hasOneFault = errors.length <= 1 && !errors_omitted;
  expect(new TextEncoder().encode(text).length, text).toBeLessThan(hasOneFault ? 900 : 4001);
}

export function expectCleanLogs() {
  const lines = logLines.splice(0);
  expect(lines).not.toEqual([]);
  expect(lines.filter((line) => MARKED.test(line) || line.includes('"cause"'))).toEqual([]);
}
