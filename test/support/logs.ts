import type { Answer, Fields } from "./types.ts";

/** What the Worker has logged during the current test. */
export const logLines: string[] = [];

export const logsOf = (answer: Pick<Answer, "headers">): Fields[] =>
  logLines
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.request_id === answer.headers.get("X-Request-Id"));
