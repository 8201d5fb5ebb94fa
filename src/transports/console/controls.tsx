// The controls of a form, one for each field.
import type { Child, FC } from "hono/jsx";
import { iso31661Alpha2ToAlpha3 } from "iso-3166/1-a2-to-1-a3.js";
import { Field } from "../../pages/layout.tsx";
import { INTENT, isCheckboxes, rowNames, rowsName } from "./form-values.ts";
import { withLinks } from "./mentions.tsx";
import { Picker, pickerSource } from "./picker.tsx";
import type { ConsoleRequest } from "./request.ts";
import { type Option, Select } from "./select.tsx";
import type { Shape } from "./shape.ts";
import { choiceInWords, countryName, timeInWords } from "./values.tsx";
import { helpFor, inSentence } from "./wording.ts";

const LONGEST_LINE = 500;

export interface FormState {
  request: ConsoleRequest;
  typed: URLSearchParams;
  /** By the control's name. */
  errors: Map<string, string>;
  isFilter?: boolean;
  /** On an edit form, the groups that can be removed. */
  removable?: string[];
  isEdit?: boolean;
}

interface ControlProps {
  state: FormState;
  shape: Shape;
  name: string;
}

function optionsOf({ request }: FormState, shape: Shape, chosen: string[]): Option[] | undefined {
  if (shape.kind === "flag") return Object.entries({ true: "Yes", false: "No" });
  if (shape.kind === "country") {
    return [...Object.keys(iso31661Alpha2ToAlpha3), "XK"]
      .map((code): Option => [code, countryName(code)])
      .sort(([, a], [, b]) => a.localeCompare(b, "en"));
  }
  if (shape.kind !== "choice") return undefined;
  return shape.choices
    .filter((choice) => chosen.includes(choice) || (shape.offers?.(choice, request.caller) ?? true))
    .map((choice) => [choice, shape.words?.[choice] ?? choiceInWords(request, choice)]);
}

function labelFor({ request, isFilter, isEdit }: FormState, shape: Shape): string {
  const notes = [
    shape.kind === "money" && request.currency,
    shape.kind === "time" && "UTC",
    !shape.required && !isFilter && !isEdit && shape.kind !== "list" && "optional",
  ].filter(Boolean);
  return notes.length > 0 ? `${shape.label} (${notes.join(", ")})` : shape.label;
}

const Single: FC<ControlProps> = ({ state, shape, name }) => {
  const { request, typed, errors, isFilter } = state;
  const value = typed.get(name) ?? "";
  const options = optionsOf(state, shape, [value]);
  const source = pickerSource(request, shape);
  const blank = isFilter ? (shape.initial === undefined ? "Any" : undefined) : "Choose…";
  const clock = shape.kind === "time" && `It is now ${timeInWords(request, new Date())}.`;
  const error = errors.get(name);

  function control(it: { id: string; name: string }): Child {
    if (source)
      return <Picker {...{ request, typed, source, blank }} label={shape.label} control={it} />;
    if (options) return <Select control={it} {...{ options, value, blank }} />;
    const isLong = shape.kind === "text" && shape.max > LONGEST_LINE && Number.isFinite(shape.max);
    // A browser drops a textarea's first line break.
    if (isLong || value.includes("\n")) return <textarea {...it} rows={4}>{`\n${value}`}</textarea>;
    const types: Record<string, string> = { time: "datetime-local", date: "date" };
    // A phone's keypad has no minus sign.
    const keypads = shape.min >= 0 ? ({ integer: "numeric", money: "decimal" } as const) : {};
    return (
      <input
        {...it}
        type={types[shape.kind] ?? "text"}
        inputmode={Reflect.get(keypads, shape.kind)}
        autocomplete="off"
        value={value}
      />
    );
  }
  return (
    <Field
      name={name}
      label={labelFor(state, shape)}
      hint={[!isFilter && helpFor(request, shape), clock].filter(Boolean).join(" ")}
      error={error && withLinks(request, error)}
      control={control}
    />
  );
};

const Checkbox: FC<{ state: FormState; name: string; option: Option }> = (props) => {
  const [value, words] = props.option;
  const isChecked = props.state.typed.has(props.name, value);
  return (
    <label class="check">
      <input type="checkbox" name={props.name} value={value} checked={isChecked} />
      {words}
    </label>
  );
};

const Rows: FC<ControlProps> = ({ state, shape, name }) => {
  const rows = rowNames(state.typed, name);
  const entry = shape.entry as Shape;
  return (
    <>
      <input type="hidden" name={rowsName(name)} value={rows.length} />
      {rows.map((row, at) => {
        const label = `${shape.label}, line ${at + 1}`;
        return entry.kind === "group" ? (
          <fieldset class="line" aria-label={label}>
            <Controls state={state} shapes={entry.members} prefix={`${row}.`} />
          </fieldset>
        ) : (
          <Control state={state} shape={{ ...entry, label }} name={row} />
        );
      })}
      <div class="actions">
        <button type="submit" name={INTENT} value={`add ${name}`}>
          Add a line
        </button>
        {rows.length > 1 && <span class="hint">An empty line is left out.</span>}
      </div>
    </>
  );
};

const Control: FC<ControlProps> = (props) => {
  const { state, shape, name } = props;
  if (shape.kind !== "group" && shape.kind !== "list") return <Single {...props} />;
  const [error, help] = [state.errors.get(name), helpFor(state.request, shape)];
  const choices =
    isCheckboxes(shape) && optionsOf(state, shape.entry as Shape, state.typed.getAll(name));
  return (
    <fieldset class="group" id={name}>
      <legend>{labelFor(state, shape)}</legend>
      {help && <p class="hint">{help}</p>}
      {error && (
        <p class="error" role="alert">
          {withLinks(state.request, error)}
        </p>
      )}
      {choices ? (
        choices.map((option) => <Checkbox state={state} name={name} option={option} />)
      ) : shape.entry ? (
        <Rows {...props} />
      ) : (
        <div class="grid">
          <Controls state={state} shapes={shape.members} prefix={`${name}.`} />
        </div>
      )}
      {state.removable?.includes(name) && (
        <Checkbox
          state={state}
          name="clear"
          option={[name, `Remove the ${inSentence(shape.label)}`]}
        />
      )}
    </fieldset>
  );
};

export const Controls: FC<{ state: FormState; shapes: Shape[]; prefix?: string }> = ({
  state,
  shapes,
  prefix = "",
}) => (
  <>
    {shapes
      .filter(({ hidden }) => !hidden)
      .map((shape) => (
        <Control state={state} shape={shape} name={prefix + shape.name} />
      ))}
  </>
);
