/**
 * TypeScript lets a function return members that its type lacks, so a misspelt `writes` or
 * `filters` would compile, and be left out.
 */
export function onlyMembers<Outcome extends object>(outcome: Outcome, known: string[]): Outcome {
  const stray = Object.keys(outcome).find((name) => !known.includes(name));
  if (!stray) return outcome;
  throw new Error(`A handler or a plan returned ${stray}, which is none of ${known.join(", ")}`);
}
