// The one error that users see without a stack trace.

/** The check could not be made (exit code 2). `message` names the cause and `advice` the next step. */
export class CannotCheck extends Error {
	readonly advice: string;

	constructor(message: string, advice: string) {
		super(message);
		this.advice = advice;
	}
}

/** The source is past a stated limit, and the extension stays unchecked. */
export class LimitExceeded extends Error {}

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

/** The cause and the next step of any failure. */
export function describeFailure(error: unknown): { message: string; advice: string } {
	if (error instanceof CannotCheck) return { message: error.message, advice: error.advice };
	const isSystemError = error instanceof Error && "syscall" in error;
	if (isSystemError)
		return { message: error.message, advice: "Check the path, its permissions and the free disk space." };
	return {
		message: `The check crashed: ${error instanceof Error ? error.stack : error}`,
		advice: "This is a bug in pi-contract-doctor. Try --no-cache, and report it with this output.",
	};
}
