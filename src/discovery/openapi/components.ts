type Section = "schemas" | "responses" | "parameters" | "headers";

export interface Reference {
  $ref: string;
}

export const referTo = (section: Section, name: string): Reference => ({
  $ref: `#/components/${section}/${name}`,
});

export const nameIn = ({ $ref }: Reference): string => $ref.slice($ref.lastIndexOf("/") + 1);

/** The document's shared parts. Each is written once, since agents pay to read it. */
export class Components {
  readonly #byPointer = new Map<string, { section: Section; name: string; value: object }>();
  readonly #byContent = new Map<string, Reference>();

  /** Under this name, or with a number after it if something else has the name. */
  add(section: Section, wanted: string, value: object): Reference {
    for (let count = 1; ; count++) {
      const name = count === 1 ? wanted : `${wanted}_${count}`;
      const reference = referTo(section, name);
      const holder = this.#byPointer.getOrInsert(reference.$ref, { section, name, value });
      if (JSON.stringify(holder.value) !== JSON.stringify(value)) continue;
      this.#byContent.getOrInsert(JSON.stringify(value), reference);
      return reference;
    }
  }

  /** The same, but an equal part that already has another name will do. */
  share(section: Section, wanted: string, value: object): Reference {
    return this.#byContent.get(JSON.stringify(value)) ?? this.add(section, wanted, value);
  }

  /** The parts that `root` refers to, directly or through others. */
  usedBy(root: object): { section: Section; name: string; value: object }[] {
    const used = new Set(pointersIn(root));
    for (const pointer of used) {
      for (const next of pointersIn(this.#byPointer.get(pointer) ?? {})) used.add(next);
    }
    return [...this.#byPointer].filter(([pointer]) => used.has(pointer)).map(([, part]) => part);
  }
}

const pointersIn = (value: object): string[] =>
  JSON.stringify(value).match(/(?<="\$ref":")[^"]+/g) ?? [];
