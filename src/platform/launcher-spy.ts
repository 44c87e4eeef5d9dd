// Preloaded into each Node or Bun that a launcher starts, to tell what it runs. pi itself need not start.
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { Started } from "./launcher.ts";

const { argv, env, execPath, versions } = process;
// A compiled binary's script lies in a file system of its own.
const script = argv[1] && !/\$bunfs|~BUN/.test(argv[1]) && existsSync(argv[1]) ? argv[1] : undefined;
const nodeVersion = versions.bun ? undefined : versions.node;
const started: Started = { runtime: execPath, nodeVersion, script, args: argv.slice(2), env };
writeFileSync(1, `\nstarted:${JSON.stringify(started)}\n`);

const isPi = script
	? /pi-coding-agent[\\/]dist[\\/]/.test(realpathSync(script))
	: /^pi(\.exe)?$/.test(basename(execPath));
if (isPi) process.exit(0);

/** Where a launcher drops the preload, pi takes this file as an extension. */
export default (): void => {};
