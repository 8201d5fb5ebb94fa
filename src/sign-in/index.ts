// Signing in, for the pages that people use. The API and /mcp never look at the cookie.
import { defineResource } from "#core";
import { pageMiddleware } from "../pages/middleware.ts";
import { sweepSessions } from "./session.ts";

const pages = () => import("./pages.tsx");

export const signIn = defineResource({
  jobs: { sweepSessions },
  routes(app, api) {
    app.use("/sign-in", ...pageMiddleware(api));
    app.use("/sign-out", ...pageMiddleware(api));
    app.get("/sign-in", async (c) => (await pages()).showSignIn(c, api));
    app.post("/sign-in", async (c) => (await pages()).submitSignIn(c, api));
    app.post("/sign-out", async (c) => (await pages()).signOut(c));
  },
});
