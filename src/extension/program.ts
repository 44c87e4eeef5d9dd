// Runs a program from inside pi, without a shell. Unlike platform/run.ts, it leaves pi's signal handlers alone.
import { type ExecFileOptions, execFile } from "node:child_process";
import { createInterface } from "node:readline";

export interface Finished {
	ok: boolean;
	isMissing: boolean;
	stdout: string;
	/** Its error output, or else why it did not run to its end. */
	complaint: string;
}

interface Options extends Pick<ExecFileOptions, "cwd" | "env" | "signal" | "timeout"> {
	input?: string;
	onErrorLine?: (line: string) => void;
}

export function runProgram(file: string, args: string[], options: Options = {}): Promise<Finished> {
	const { input, onErrorLine, ...limits } = options;
	return new Promise((resolve) => {
		const child = execFile(
			file,
			args,
			{ ...limits, maxBuffer: 2 ** 28, windowsHide: true },
			(error, stdout, stderr) => {
				const complaint = stderr.trim() || (error?.killed ? "It did not finish in time." : (error?.message ?? ""));
				resolve({ ok: !error, isMissing: error?.code === "ENOENT", stdout, complaint });
			},
		);
		// A program may exit without reading its input, and its exit code then tells why.
		child.stdin?.on("error", () => {}).end(input);
		if (child.stderr && onErrorLine) createInterface({ input: child.stderr }).on("line", onErrorLine);
	});
}
