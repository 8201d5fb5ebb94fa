import { DrizzleQueryError } from "drizzle-orm";

/** The one line that a request or a job leaves. It holds no secret and no caller's text. */
export interface LogEntry {
  request_id?: string;
  job?: string;
  task?: string;
  task_id?: string;
  method?: string;
  route?: string;
  operation?: string;
  status?: number;
  error_code?: string;
  outcome?: string;
  account_id?: string;
  key_id?: string;
  replayed?: boolean;
  /** How many writes its batch committed, if more than its own. */
  group_size?: number;
  deprecated?: boolean;
  duration_ms?: number;
  cause?: string;
}

export function writeLog(entry: LogEntry): void {
  const line = JSON.stringify(entry);
  if (entry.cause) console.error(line);
  else console.log(line);
}

/** The apostrophe in "D1's" or "can't" opens no quote. */
const FROM_A_QUOTE_ON = /(["`]|(?<!\w)'|'(?!(s|t|re|ve|ll)\b)).*/;

/** Engines quote the values that they choke on, and Drizzle lists them on a second line. */
export function summarizeError(error: unknown): string {
  if (error instanceof DrizzleQueryError) return summarizeError(error.cause);
  if (!(error instanceof Error)) return Object(error).type?.code ?? "What was thrown is no Error";
  const summary = error.message.replace(/\n.*/s, "").replace(FROM_A_QUOTE_ON, "…");
  return `${error.name}: ${summary.slice(0, 200)}`;
}

export function describeError(error: unknown): string {
  const { stack = "", message = "" } = error instanceof Error ? error : {};
  const frames = stack.replace(message, "").match(/(?<=^ +)at .+/gm) ?? [];
  return [summarizeError(error), ...frames.slice(0, 4)].join(" | ");
}
