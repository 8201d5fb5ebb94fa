/** The time comes first so that new ids land on the same page of an index. */
export function newId(prefix: string): string {
  const time = Date.now().toString(16).padStart(12, "0");
  const random = crypto.randomUUID();
  return `${prefix}_${time}${random.slice(0, 8)}${random.slice(-12)}`;
}
