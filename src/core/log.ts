/** The one line that a request or a job leaves. It holds no secret and no caller's text. */
export interface LogEntry {
  request_id?: string;
  job?: string;
  method?: string;
  route?: string;
  operation?: string;
  status?: number;
  error_code?: string;
  outcome?: string;
  account_id?: string;
  key_id?: string;
  replayed?: boolean;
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
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "A value that is not an Error was thrown";
  const summary = error.message.replace(/\n.*/s, "").replace(FROM_A_QUOTE_ON, "…");
  const frames = error.stack?.replace(error.message, "").match(/(?<=^ +)at .+/gm) ?? [];
  return [`${error.name}: ${summary.slice(0, 200)}`, ...frames.slice(0, 4)].join(" | ");
}
