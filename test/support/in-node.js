import { inject } from "vitest";

/** Runs one of the commands of node-side.js. */
export async function inNode(command, argument = {}) {
  const init = { method: "POST", body: JSON.stringify(argument) };
  return (await fetch(`${inject("nodeSideUrl")}/${command}`, init)).json();
}
