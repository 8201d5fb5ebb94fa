import { inject } from "vitest";
import type { Json } from "./types.ts";

const worker = crypto.randomUUID();

/** Runs one of the commands of node-side.ts. */
export async function inNode(command: string, argument: object = {}): Promise<Json> {
  const init = { method: "POST", headers: { worker }, body: JSON.stringify(argument) };
  return (await fetch(`${inject("nodeSideUrl")}/${command}`, init)).json();
}
