export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}

export function spread(samples: number[], digits = 2): string {
  const figures = [median(samples), Math.min(...samples), Math.max(...samples)];
  const [middle, lowest, highest] = figures.map((figure) => figure.toFixed(digits));
  return `${middle} (${lowest}–${highest})`;
}

/** Taken round by round, so that a slow spell of the machine falls on both sides. */
export const ratios = (over: number[], under: number[]): number[] =>
  over.map((sample, round) => sample / Number(under[round]));

/** Measures each in turn, starting one later every round. The warm-up rounds are dropped. */
export async function interleave<Name extends string>(
  names: readonly Name[],
  { warmUp, rounds }: { warmUp: number; rounds: number },
  measure: (name: Name) => Promise<number>,
): Promise<Record<Name, number[]>> {
  const samples = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      const sample = await measure(name);
      if (round >= warmUp) samples.get(name)?.push(sample);
    }
  }
  return Object.fromEntries(samples) as Record<Name, number[]>;
}

export const met = (isMet: boolean): string => (isMet ? "met" : "**missed**");

/** An aim above the target means that more is better. */
export function verdict(figure: number, { target, aim }: { target: number; aim: number }): string {
  const reaches = (bar: number): boolean => (aim > target ? figure >= bar : figure <= bar);
  return reaches(aim) ? "met, aim too" : met(reaches(target));
}

export type Row = (string | number)[];

export const printRow = (cells: Row): void => console.log(`| ${cells.join(" | ")} |`);

export function printTable(title: string, head: string[], rows: Row[] = []): void {
  console.log(`\n### ${title}\n`);
  for (const row of [head, head.map(() => "---"), ...rows]) printRow(row);
}

export function oneOf<Name extends string>(names: readonly Name[], given: string): Name {
  const name = names.find((candidate) => candidate === given);
  if (!name) throw new Error(`"${given}" is not one of: ${names.join("; ")}`);
  return name;
}
