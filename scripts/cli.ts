// What the commands share: reading options, and stopping with a message.
import { type ParseArgsOptionsConfig, parseArgs } from "node:util";

export function fail(message: string): never {
  console.error(`\n${message}`);
  process.exit(1);
}

/** Reads a command's options, and refuses any other. */
export const readOptions = <const Options extends ParseArgsOptionsConfig>(
  usage: string,
  options: Options,
) => readArguments(usage, options).values;

export function readArguments<const Options extends ParseArgsOptionsConfig>(
  usage: string,
  options: Options,
  { allowPositionals = false } = {},
) {
  if (process.argv.some((option) => option === "--help" || option === "-h")) {
    console.log(`Usage: ${usage}`);
    process.exit(0);
  }
  // npm keeps what comes before "--", so `npm run deploy --env=staging` would deploy production.
  for (const name of [...Object.keys(options), "dry-run"]) {
    if (process.env[`npm_config_${name.replaceAll("-", "_")}`]) {
      fail(`npm kept --${name} for itself. Put "--" before the options.\nUsage: ${usage}`);
    }
  }
  try {
    return parseArgs({ options, allowPositionals });
  } catch (error) {
    fail(`${(error as Error).message}\nUsage: ${usage}`);
  }
}
