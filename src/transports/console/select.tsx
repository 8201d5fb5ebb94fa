import type { FC } from "hono/jsx";

export type Option = [value: string, words: string];

interface SelectProps {
  control: { id: string; name: string };
  options: Option[];
  value: string;
  /** The words for no choice, if that is allowed. */
  blank?: string;
}

export const Select: FC<SelectProps> = ({ control, options, value, blank }) => (
  <select {...control}>
    {blank && <option value="">{blank}</option>}
    {options.map(([choice, words]) => (
      <option value={choice} selected={choice === value}>
        {words}
      </option>
    ))}
  </select>
);
