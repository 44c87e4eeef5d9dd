// A titled list, as the reports on other releases use them.
import { oneLine } from "../../util/text.ts";
import type { Terminal } from "../terminal.ts";

/** False where there is nothing to list. */
export function showList(terminal: Terminal, title: string, items: string[]): string | false {
	const lines = items.map((item) => terminal.wrap(oneLine(item), "  - "));
	return lines.length > 0 && [terminal.paint("bold", terminal.wrap(title)), ...lines].join("\n");
}
