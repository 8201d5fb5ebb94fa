// JSON.parse keeps only the last of a repeated member, and reads 25.00 as 25, which as an amount
// is 25 cents. The API refuses both, so neither may be tidied away before it has seen them.
import { InvalidMember, type Path } from "../input.ts";
import { type Fields, parseFields } from "../json.ts";

/** In valid JSON: a string, a bracket, or another literal. Commas and colons are passed over. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]"]+/g;

/**
 * Undefined unless the text is one JSON object. Numbers stay as they were written. A member that
 * has two values throws InvalidMember, because an object cannot carry it.
 */
export function parseArguments(text: string): Fields | undefined {
  if (!parseFields(text)) return undefined;
  const tokens = (text.match(TOKEN) ?? []).reverse();
  const skips = (bracket: string): boolean => tokens.at(-1) === bracket && Boolean(tokens.pop());

  function read(path: Path): unknown {
    if (skips("{")) return readObject(path);
    if (skips("[")) return readList(path);
    const source = tokens.pop() ?? "";
    const value: unknown = JSON.parse(source);
    return typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value;
  }

  function readList(path: Path): unknown[] {
    const list: unknown[] = [];
    while (!skips("]")) list.push(read([...path, list.length]));
    return list;
  }

  function readObject(path: Path): Fields {
    const members = new Map<string, unknown>();
    while (!skips("}")) {
      const name = String(read(path));
      const value = read([...path, name]);
      if (members.has(name) && JSON.stringify(members.get(name)) !== JSON.stringify(value)) {
        throw new InvalidMember([...path, name], "must be sent once, not with two values");
      }
      members.set(name, value);
    }
    return Object.fromEntries(members);
  }

  return read([]) as Fields;
}
