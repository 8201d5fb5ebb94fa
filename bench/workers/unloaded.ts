// Leaves the Worker unloaded until GET /load, so that its start can be timed from outside.
let worker: Required<ExportedHandler>;

export default {
  async fetch(request, env, ctx) {
    if (new URL(request.url).pathname !== "/load") return worker.fetch(request, env, ctx);
    worker = (await import("measured-worker")).default;
    return Response.json({});
  },
} satisfies ExportedHandler;
