import { capitalize, lowerCase } from "es-toolkit/string";
import type { ConsoleHints } from "../hints.ts";

const hasFailed = ({ status }: { status: string }): boolean => status === "failed";

export const taskHints: ConsoleHints = {
  listTasks: {
    about:
      "Tasks are work that the service does by itself in the background, such as sending a message to another system. Only one that has failed needs you.",
    title: ({ type }: { type: string }) => capitalize(lowerCase(type)),
    columns: ["last_error", "failed_tries", "created_at"],
    fields: { type: { hidden: true }, run_at: { label: "Due" } },
    note: (task: { status: string }) =>
      hasFailed(task)
        ? "This gave up. Fix the cause, and check that it did not happen after all, before you retry."
        : undefined,
    waiting: [{ title: "Failed tasks", filter: { status: "failed" } }],
  },
  retryTask: { label: "Retry", when: hasFailed },
  discardTask: { label: "Discard", when: hasFailed },
};
