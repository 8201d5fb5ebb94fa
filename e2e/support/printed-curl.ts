import { mustRun } from "./processes.ts";

/** Pastes the curl that `npm run dev` printed into a shell, and gives the JSON that comes back. */
export async function runPrintedCurl(server: { output: string }) {
  const [curl = ""] = server.output.match(/^curl .*?'$/ms) ?? [];
  return JSON.parse((await mustRun(["sh", "-c", curl])).stdout);
}
