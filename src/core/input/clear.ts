// On a PATCH, null cannot mean "empty this": strict tool calling sends it for every field that it
// leaves out. A field is emptied only by naming it in `clear`.
import type * as z from "zod";
import { choice, list, rule } from "./fields.ts";

export function clearField<const Name extends string>(
  names: Name[],
): z.ZodOptional<z.ZodArray<z.ZodEnum<{ [Key in Name]: Key }>>> {
  const name = choice("A field to empty", names);
  return list("Fields to empty, which null does not do", name, { min: 0, max: 10 }).optional();
}

export const notSetAndCleared = <Input extends { clear?: string[] }>(): z.core.$ZodCheck<Input> =>
  rule<Input>((input, report) => {
    if (!Array.isArray(input.clear)) return;
    for (const [index, name] of input.clear.entries()) {
      if (Object.keys(input).includes(name) && name !== "clear") {
        report(["clear", index], "conflict", "names a field that this request also sets");
      }
    }
  });

/** The input, with null in each field that `clear` names. */
export function applyClear<Input extends { clear?: string[] }>({
  clear = [],
  ...changes
}: Input): Omit<Input, "clear"> {
  return { ...changes, ...Object.fromEntries(clear.map((name) => [name, null])) };
}
