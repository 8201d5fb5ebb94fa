import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isNotJunk } from "junk";

/** A Worker's name is a DNS label, of 63 characters at most, and "-staging" must fit too. */
const MAX_NAME_LENGTH = 55;

/** What version control, an editor or a file manager puts in a folder before its owner does. */
const TOOL_FILES =
  /^\.(git|hg|jj|svn|idea|vs|vscode|zed|claude|cursor|directory|localized)$|\.(iml|code-workspace)$/;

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
    const taken = readdirSync(folder).find((entry) => isNotJunk(entry) && !TOOL_FILES.test(entry));
    return (
      taken && `"${folder}" is not empty: it holds "${taken}". Choose a new or an empty folder.`
    );
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    return code === "ENOENT" ? undefined : `"${folder}" cannot be used as a folder (${code}).`;
  }
}
