// Writes to standard output.

export function print(text: string): void {
	if (process.stdout.listenerCount("error") === 0) {
		// A reader such as `head` may close the pipe early. The exit code still tells the verdict.
		process.stdout.on("error", (error: NodeJS.ErrnoException) => {
			if (error.code === "EPIPE") return;
			process.stderr.write(`Could not write the output: ${error.message}\n`);
			process.exitCode = 2;
		});
	}
	process.stdout.write(text);
}
