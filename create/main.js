// Reads the options, asks for what they leave open, and makes the project.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { cancel, confirm, intro, isCancel, log, outro, select, text } from "@clack/prompts";
import template from "../package.json" with { type: "json" };
import { nameOf, objectionTo } from "./folder.js";
import { commitTemplate, git as runGit, tryGit } from "./git.js";
import { writeProject } from "./project.js";
import { upgrade } from "./upgrade/index.js";

const DEFAULT_FOLDER = "my-api";
const USAGE = `Usage: create-edge-orders [folder] [options]

  --blank        Leave out the shop, and start with one small example resource.
  -y, --yes      Ask nothing. The folder is ${DEFAULT_FOLDER} unless you name one.
  --no-install   Leave the dependencies to the first command that you run.
  --no-git       Do not start a git repository.

In a project, --upgrade [--from <the older template>] merges this template into it.`;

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
        blank: { type: "boolean" },
        upgrade: { type: "boolean" },
        from: { type: "string" },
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
if (given.upgrade) {
  try {
    process.exit(upgrade(resolve(given.folder ?? "."), given.from));
  } catch (error) {
    console.error(`\n${/** @type {Error} */ (error).message}`);
    process.exit(1);
  }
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

const askWhetherBlank = () =>
  answerTo(
    select({
      message: "Start from which?",
      options: [
        {
          value: false,
          label: "The shop",
          hint: "products, orders and payments, as a full example",
        },
        { value: true, label: "Blank", hint: "the same engine, and one small resource" },
      ],
    }),
  );

/**
 * The untouched template is the first commit, which `npm run upgrade` later merges from.
 * @param {string} cwd
 * @param {import("./project.js").Project} project
 */
function startRepository(cwd, project) {
  runGit(cwd, ["init"]);
  if (tryGit(cwd, ["rev-parse", "--verify", "HEAD"]).ok) return "Left the git repository as it was";
  const title = `Start from template ${template.version}`;
  const commit = commitTemplate(cwd, { write: (folder) => writeProject(folder, project), title });
  runGit(cwd, ["reset", "--quiet", commit]);
  return "Started a git repository";
}

intro("Edge Orders");
const folder = given.folder || (await askForFolder());
const objection = objectionTo(folder);
if (objection) stop(`${objection} Nothing was written.`);
const project = {
  name: nameOf(folder),
  blank: Boolean(given.blank || (mayAsk && (await askWhetherBlank()))),
};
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
  writeProject(cwd, project);
  log.success(`Created ${nameOf(folder)} in ${cwd}`);
} catch (error) {
  stop(`Could not write the project: ${/** @type {Error} */ (error).message}`);
}

if (git) {
  try {
    log.success(startRepository(cwd, project));
  } catch (error) {
    log.warn(`${/** @type {Error} */ (error).message}\nThe project works without a repository.`);
  }
}

if (install) {
  log.step("Setting up, which can take half a minute");
  // Through npm, whatever started this. On Windows only a shell can find it.
  const setup = spawnSync("npm run setup", { cwd, stdio: "inherit", shell: true });
  if (setup.status !== 0) {
    stop(`The install did not finish, but the project is whole. To try again:\n${nextSteps}`);
  }
}

outro(`Ready. To serve the API and send your first request:\n${nextSteps}`);
