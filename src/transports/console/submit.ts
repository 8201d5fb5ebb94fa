// From a posted form to an operation's input, and from its errors back to the controls.
import { isEqual } from "es-toolkit/predicate";
import type { FieldError } from "../../core/problems/problem.ts";
import { type FormInput, ORIGINAL, readForm } from "./form-values.ts";
import type { ConsoleRequest } from "./request.ts";
import { type Shape, shapeAt } from "./shape.ts";
import type { Action } from "./site-map.ts";
import { errorInWords } from "./wording.ts";

export const isEdit = ({ operation, page }: Action): boolean =>
  operation.method === "PATCH" && page?.isList === false;

export const clearableIn = ({ input }: Action): string[] =>
  shapeAt(input, "clear")?.entry?.choices ?? [];

/** Only what differs from the form as it was first shown, so another person's change survives. */
export function readChanges(
  request: ConsoleRequest,
  action: Action,
  shapes: Shape[],
  typed: URLSearchParams,
): FormInput {
  const before = readForm(request, shapes, new URLSearchParams(typed.get(ORIGINAL) ?? "")).fields;
  const form = readForm(request, shapes, typed);
  const clear: string[] = [];
  for (const { name, required, kind } of shapes) {
    const isEmptied = name in before && (!(name in form.fields) || typed.has("clear", name));
    if (isEmptied && clearableIn(action).includes(name)) clear.push(name);
    else if (isEmptied) {
      form.errors.set(name, kind === "list" ? "Choose at least one." : "This cannot be empty.");
    }
    if (isEmptied || (!required && isEqual(form.fields[name], before[name]))) {
      delete form.fields[name];
    }
  }
  return { ...form, fields: clear.length > 0 ? { ...form.fields, clear } : form.fields };
}

/** Each error goes beside its control, if the form has one. */
export function placeErrors(
  request: ConsoleRequest,
  input: Shape,
  { errors: unreadable, names }: FormInput,
  found: FieldError[] = [],
): { errors: Map<string, string>; arePlaced: boolean } {
  const errors = new Map(unreadable);
  const controlFor = ({ field, code }: FieldError): string | undefined => {
    // The first field shown stands in for a hidden one.
    if (code === "required" && shapeAt(input, field)?.hidden) return names.values().next().value;
    return names.get(field) ?? names.get(field.replace(/\[\d+\]$/, ""));
  };
  for (const error of found) {
    const name = controlFor(error);
    if (name) errors.getOrInsert(name, errorInWords(request, error, input));
  }
  return { errors, arePlaced: errors.size > 0 && found.every(controlFor) };
}
