// /console: screens for people, made from the declarations. It needs src/sign-in.
import { defineResource } from "#core";
import { pageMiddleware } from "../../pages/middleware.ts";

export const webConsole = defineResource({
  routes(app, api) {
    app.use("/console/*", ...pageMiddleware(api));
    app.on(["GET", "POST"], "/console/*", async (c) => {
      const { serveConsole } = await import("./serve.tsx");
      return serveConsole(c, api);
    });
  },
});
