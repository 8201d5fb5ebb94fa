// Plays a load against the Worker named in the path, through a service binding.
import { type Load, play } from "../calls.ts";

export default {
  async fetch(request, env) {
    const worker = env[new URL(request.url).pathname.slice(1)] as Fetcher;
    const server = { origin: "https://bench.example", fetch: worker.fetch.bind(worker) };
    return play(server, await request.json<Load>()).then(
      (timings) => Response.json(timings),
      (error) => new Response(String(error), { status: 500 }),
    );
  },
} satisfies ExportedHandler<Record<string, Fetcher>>;
