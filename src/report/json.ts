// One JSON document.
import { inert } from "../util/text.ts";

/** JSON leaves some control characters as they are. Their escapes read back the same, and are safe in a terminal. */
export function json(value: unknown): string {
	return `${inert(JSON.stringify(value, null, 2))}\n`;
}
