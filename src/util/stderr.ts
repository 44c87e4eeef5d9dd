// Reads what another Node or Bun printed as it failed.

/** The line that names the error, and not the line of source above it. */
export function errorLineIn(stderr: string): string | undefined {
	return /^(\w*Error( \[\w+\])?|FATAL ERROR|error):.*$/m.exec(stderr)?.[0].trim();
}
