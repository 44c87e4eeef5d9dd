// Reads what another Node printed as it failed.

/** The line that names the error. */
export function errorLineIn(stderr: string): string | undefined {
	return /^.*\b(\w*Error|FATAL ERROR)\b.*$/m.exec(stderr.replace(/^\s*throw .*$/gm, ""))?.[0].trim();
}
