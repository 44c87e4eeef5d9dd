// Runs an installer, and ends it if the doctor is killed. Left alone, it would race with the undo that follows.
import spawn from "cross-spawn";
import { killTree } from "../../../platform/cleanup.ts";

const [parent, command = "", ...args] = process.argv.slice(2);

setInterval(() => process.ppid !== Number(parent) && killTree(process.pid), 20);
spawn(command, args, { stdio: "inherit", windowsHide: true })
	.on("error", (error) => {
		console.error(error.message);
		process.exit(1);
	})
	.on("exit", (status) => process.exit(status ?? 1));
