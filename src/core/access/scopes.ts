/** A misspelt scope would refuse every key but an admin's, which is the one that its author tries. */
export function mustBeDeclared(
  scopes: string[],
  user: string,
  declared: Record<string, string>,
): void {
  const unknown = scopes.find((scope) => !Object.hasOwn(declared, scope));
  if (unknown === undefined) return;
  const known = Object.keys(declared).join(", ");
  throw new Error(`${user} needs the scope ${unknown}, but the resources declare only ${known}`);
}
