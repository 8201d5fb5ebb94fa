import { createClient } from "../../client/index.ts";
import type { DevServer } from "./dev-server.ts";

/** The secret of a buyer's key, in a new account on a development server. */
export async function newBuyerKey(
  { url, keys }: DevServer,
  rate_limit?: { limit: number; window_seconds: number },
) {
  const admin = createClient({ baseUrl: url, apiKey: keys.admin });
  const { data: account } = await admin.call("POST /accounts", { name: "Buyer" });
  const { data } = await admin.call("POST /accounts/{id}/keys", {
    id: account.id,
    name: "Agent",
    scopes: ["products:read", "orders:read", "orders:write"],
    rate_limit,
  });
  return data.secret;
}
