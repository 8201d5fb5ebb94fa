// The short way to declare a problem: one flat call for its code and its usual wording.
import { capitalize, lowerCase } from "es-toolkit/string";
import { validationFailed } from "./catalogue.ts";
import { finding, Problem, type ProblemType } from "./problem.ts";

/** A model reads these as instructions: put in numbers and your own ids, never anyone's text. */
interface Wording {
  /** The input field to change, if one is to blame. */
  field?: string;
  /** The `code` of that field's entry in `errors`. The default is the problem's, in lower case. */
  fieldCode?: string;
  /** What is wrong. */
  message: string;
  /** What to do about it. */
  advice: string;
  /** A value of the field that would work. */
  example?: unknown;
  /** Values for the `members` that the problem declares. */
  values?: Record<string, unknown>;
  retryAfterSeconds?: number;
}

class DeclaredProblem<Code extends string> extends Problem<Code> {
  readonly #wording: Wording;

  constructor(type: ProblemType<Code>, wording: Wording) {
    const { field, message, advice, example, values, retryAfterSeconds } = wording;
    const code = wording.fieldCode ?? type.code.toLowerCase();
    const errors = field === undefined ? undefined : [{ field, code, message, example }];
    super(type, { detail: message, advice, errors, members: values, retryAfterSeconds });
    this.#wording = wording;
  }

  /** The same problem, worded for this one request. */
  with(changes: Partial<Wording>): DeclaredProblem<Code> {
    return new DeclaredProblem(this.type, { ...this.#wording, ...changes });
  }
}

export function defineProblem<const Code extends string>(
  declaration: Wording & Pick<ProblemType<Code>, "code" | "status"> & Partial<ProblemType<Code>>,
): DeclaredProblem<Code> {
  const { code, status, message, members, recovery = "change" } = declaration;
  const { title = capitalize(lowerCase(code)), meaning = message } = declaration;
  return new DeclaredProblem({ code, status, title, recovery, meaning, members }, declaration);
}

/** A VALIDATION_FAILED for one field. Any operation may throw it. */
export const invalidField = (
  field: string,
  message: string,
  example?: unknown,
): Problem<"VALIDATION_FAILED"> =>
  validationFailed([finding(field, "invalid_value", message, example)]);
