// Preloaded into npm while it installs a stranger's dependencies. It lets npm start git and nothing else.
// `--ignore-scripts` is not enough: for a dependency from git, npm 10 runs `prepare` all the same, and every npm runs
// another install inside the clone, where the stranger's .npmrc can name a program.
import childProcess, { type SpawnOptions } from "node:child_process";
import { basename } from "node:path";

const { spawn } = childProcess;

Object.assign(childProcess, {
	spawn: (command: string, args: string[], options: SpawnOptions) =>
		/^git(\.exe)?$/i.test(basename(command))
			? spawn(command, args, options)
			: spawn(process.execPath, ["--eval", ""], { stdio: options.stdio }),
});
