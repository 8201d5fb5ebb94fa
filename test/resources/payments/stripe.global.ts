// workerd cannot listen on a port, so each test's mock lives here in Node, under remote control.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

// With an import, Vite would transform all of Stripe's SDK at the start of every run.
const { StripeMock } = createRequire(import.meta.url)("./stripe-mock.ts");

export default async function setup(project) {
  const mocks = new Map();
  const control = createServer(async (request, response) => {
    const { name, method, args } = await json(request);
    const mock = mocks.getOrInsertComputed(name, () => new StripeMock());
    response.end(
      JSON.stringify((await mock[method](...args.map((it) => it ?? undefined))) ?? null),
    );
  });
  await once(control.listen(0, "127.0.0.1"), "listening");
  project.provide("stripeControlUrl", `http://127.0.0.1:${control.address().port}`);
  return () => {
    for (const mock of mocks.values()) mock.stop();
    control.close();
    control.closeAllConnections();
  };
}

/** The SDK is some 200 files, which Vite would send to workerd one by one. */
export const BUNDLED = ["stripe"];
