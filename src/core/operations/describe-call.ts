import { isRecord } from "../input/fields.ts";
import type { Read } from "../sql/reader.ts";
import type { Call, Declaration } from "./operation.ts";

/** One call in plain words, such as "Book a room: room Garden, day 2030-05-01". */
export async function describeCall(
  { summary, describeInput }: Declaration,
  call: Call<unknown> & { read: Read },
): Promise<string> {
  const input = describeInput ? await describeInput(call as never) : inWords(call.input);
  return input ? `${summary}: ${input}` : summary;
}

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join("; ");
  if (!isRecord(value)) return String(value);
  return Object.entries(value)
    .filter(([, member]) => member != null)
    .map(([name, member]) => {
      const words = typeof member === "object" ? `(${inWords(member)})` : inWords(member);
      return `${name.replaceAll("_", " ")} ${words}`;
    })
    .join(", ");
}
