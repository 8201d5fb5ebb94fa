// Reads the options, asks for what they leave open, and makes the project.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { cancel, confirm, intro, isCancel, log, outro, text } from "@clack/prompts";
import { nameOf, objectionTo } from "./folder.js";
import { writeProject } from "./project.js";

const DEFAULT_FOLDER = "my-api";
const USAGE = `Usage: create-edge-orders [folder] [options]

  -y, --yes      Ask nothing. The folder is ${DEFAULT_FOLDER} unless you name one.
  --no-install   Leave the dependencies to the first command that you run.
  --no-git       Do not run git init.`;

/**
 * @param {string} message
 * @returns {never}
 */
function stop(message, status = 1) {
  cancel(message);
  process.exit(status);
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        yes: { type: "boolean", short: "y" },
        "no-install": { type: "boolean" },
        "no-git": { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
    if (positionals.length > 1) throw new Error("Name one folder, in quotes if it has spaces.");
    return { ...values, folder: positionals[0] };
  } catch (error) {
    stop(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  }
}

/**
 * @template Answer
 * @param {Promise<Answer>} question
 */
async function answerTo(question) {
  const answer = await question;
  if (isCancel(answer)) stop("Stopped. Nothing was written.", 130);
  return /** @type {Exclude<Answer, symbol>} */ (answer);
}

const given = readArguments();
if (given.help) {
  console.log(USAGE);
  process.exit(0);
}
const mayAsk = !given.yes && process.stdin.isTTY;

/** @param {string} message */
const wants = (message) => !mayAsk || answerTo(confirm({ message }));

function askForFolder() {
  if (given.yes) return DEFAULT_FOLDER;
  if (!mayAsk) stop(`Name the project's folder.\n\n${USAGE}`);
  return answerTo(
    text({
      message: "Which folder? Its name becomes the Worker's.",
      placeholder: DEFAULT_FOLDER,
      defaultValue: DEFAULT_FOLDER,
      validate: (folder) => objectionTo(folder || DEFAULT_FOLDER),
    }),
  );
}

intro("Edge Orders");
const folder = given.folder || (await askForFolder());
const objection = objectionTo(folder);
if (objection) stop(`${objection} Nothing was written.`);
const install = !given["no-install"] && (await wants("Install the dependencies now?"));
const git = !given["no-git"] && (await wants("Start a git repository?"));

// From here on Ctrl-C ends only the install, so it never leaves half a project.
process.on("SIGINT", () => {});
const cwd = resolve(folder);
const nextSteps = [
  ...(cwd === process.cwd() ? [] : [`cd ${/^[\w./-]+$/.test(folder) ? folder : `"${folder}"`}`]),
  "npm run dev",
]
  .map((command) => `\n   ${command}`)
  .join("");

try {
  writeProject(cwd, nameOf(folder));
  log.success(`Created ${nameOf(folder)} in ${cwd}`);
} catch (error) {
  stop(`Could not write the project: ${/** @type {Error} */ (error).message}`);
}

if (git) {
  if (spawnSync("git", ["init"], { cwd }).status === 0) log.success("Started a git repository");
  else log.warn("git init failed. The project works without it.");
}

if (install) {
  log.step("Setting up, which can take half a minute");
  // Through npm, whatever started this. On Windows only a shell can find it.
  const setup = spawnSync("npm run setup", { cwd, stdio: "inherit", shell: true });
  if (setup.status !== 0) {
    stop(`The install did not finish, but the project is whole. To try again:\n${nextSteps}`);
  }
}

outro(`Ready. To serve the API and place your first order:\n${nextSteps}`);
