/** What an API key can be allowed to do. `admin` holds every other scope. */
export const SCOPES = [
  "products:read",
  "products:write",
  "orders:read",
  "orders:write",
  "orders:fulfill",
  "admin",
] as const;
