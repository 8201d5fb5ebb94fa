/** What the Worker has logged during the current test. */
export const logLines = [];

export const logsOf = (answer) =>
  logLines
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.request_id === answer.headers.get("X-Request-Id"));
