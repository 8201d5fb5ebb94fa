import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";

/** A Worker's name is a DNS label, of 63 characters at most, and "-staging" must fit too. */
const MAX_NAME_LENGTH = 55;

/**
 * The name of the package, the Worker and the database.
 * @param {string} folder
 */
export const nameOf = (folder) => basename(resolve(folder)).toLowerCase().replaceAll(" ", "-");

/**
 * Why a project cannot go into this folder, if there is a reason.
 * @param {string} folder
 */
export function objectionTo(folder) {
  const name = nameOf(folder);
  if (!/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(name) || name.length > MAX_NAME_LENGTH) {
    return (
      `Cloudflare would refuse the name "${name}". Use up to ${MAX_NAME_LENGTH} letters (a-z), ` +
      "digits and dashes, with no dash at either end."
    );
  }
  try {
    // A clone of an empty repository is as good as empty.
    const isEmpty = readdirSync(folder).every((entry) => entry === ".git");
    return isEmpty ? undefined : `"${folder}" is not empty. Choose a new or an empty folder.`;
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    return code === "ENOENT" ? undefined : `"${folder}" cannot be used as a folder (${code}).`;
  }
}
