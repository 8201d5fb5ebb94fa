/** Whether a URL names the machine that it is opened on. */
export const isLoopback = ({ hostname }: URL): boolean =>
  ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

/** Whether nobody on the network can listen in on this URL, or pose as it. */
export const isSecureUrl = (url: URL | null): boolean =>
  url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url));
