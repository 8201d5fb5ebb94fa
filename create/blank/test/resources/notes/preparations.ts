import type { Preparations } from "../../support/types.ts";

export const PREPARATIONS: Preparations = {
  createNote: () => ({ title: crypto.randomUUID() }),
};
