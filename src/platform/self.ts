// Where the doctor itself is installed.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const NAME = "pi-contract-doctor";

/** Set while the doctor asks an executable for its version. If that is a wrapper around the doctor, it must not answer. */
export const IDENTIFYING = "PI_CONTRACT_DOCTOR_IDENTIFYING";

/** An extension of our own that the probe loads beside the others. */
export const SERVED_PI_AI = "data/served-pi-ai.ts";

/** The path of a file that ships with the package. */
export function ownFile(path: string): string {
	return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function ownVersion(): string {
	return JSON.parse(readFileSync(ownFile("package.json"), "utf8")).version;
}
