import { inject } from "vitest";

const worker = crypto.randomUUID();

/** Runs one of the commands of node-side.ts. */
export async function inNode(command, argument = {}) {
  const init = { method: "POST", headers: { worker }, body: JSON.stringify(argument) };
  return (await fetch(`${inject("nodeSideUrl")}/${command}`, init)).json();
}
