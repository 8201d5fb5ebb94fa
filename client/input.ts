// JSON.stringify turns NaN into null, and the API takes null for "left out". A ceiling on
// a cost would vanish, so input is checked before it is written.
import { type Fields, isFields } from "./json.ts";

const MAX_DEPTH = 64;

export type Path = (string | number)[];

/** A member that cannot be sent as it is. The message is the rule that it breaks. */
export class InvalidMember extends Error {
  /** As the API writes it, such as "entries[0].name". */
  readonly field: string;

  constructor(path: Path, rule: string) {
    super(rule);
    const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
    this.field = steps.join("").slice(1, 101) || "input";
  }
}

/** A copy that JSON carries unchanged, less its undefined members. Throws InvalidMember. */
export function plainInput(input: unknown): Fields {
  const copy = plainValue(input ?? {}, [], []);
  if (!isFields(copy)) throw new InvalidMember([], "must be an object");
  return copy;
}

function plainValue(given: unknown, path: Path, parents: unknown[]): unknown {
  if (given === null) return null;
  const value = hasToJson(given) ? (given.toJSON() ?? undefined) : given;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (Number.isFinite(value) || JSON.isRawJSON(value)) return value;
  if (typeof value === "number") throw new InvalidMember(path, "must be a finite number");
  if (parents.includes(given) || parents.length > MAX_DEPTH) {
    throw new InvalidMember(path, `must not hold itself, or lie over ${MAX_DEPTH} levels deep`);
  }

  const copy = (member: unknown, step: string | number): unknown =>
    plainValue(member, [...path, step], [...parents, given]);
  if (Array.isArray(value)) return Array.from(value, copy);
  if (!isRecord(value)) {
    const rule = "must be text, a number, a boolean, null, a valid date, a list or a plain object";
    throw new InvalidMember(path, rule);
  }
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([name, member]) => [name, copy(member, name)]));
}

const hasToJson = (value: unknown): value is { toJSON(): unknown } =>
  typeof Object(value).toJSON === "function";

/** Whether all of an object's data is in its own members: not so for a Map, or a class's getter. */
function isRecord(value: unknown): value is Fields {
  if (Object.prototype.toString.call(value) !== "[object Object]") return false;
  const inherited = Object.getPrototypeOf(value);
  if (!inherited) return true;
  const holdsData = Object.entries(Object.getOwnPropertyDescriptors(inherited)).some(
    ([name, member]) => name !== "__proto__" && typeof member.value !== "function",
  );
  return !holdsData && isRecord(inherited);
}
