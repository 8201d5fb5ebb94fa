import { env } from "cloudflare:workers";

export const countRows = (table: string) =>
  env.DB.prepare(`select count(*) as n from ${table}`).first<number>("n");
