// Words what a user loses through a fault: commands, tools, providers and handlers.
import { splitCapability } from "../model/contract.ts";
import type { Finding } from "../model/finding.ts";
import { unique } from "../util/lists.ts";
import { oneLine } from "../util/text.ts";

const MOST_NAMED = 4;

/** In the order in which a user would miss them. */
const WORDS: Record<string, (name: string) => string> = {
	provider: (name) => `the provider ${name}`,
	command: (name) => `/${name}`,
	tool: (name) => `the tool ${name}`,
	shortcut: (name) => `the shortcut ${name}`,
	flag: (name) => `--${name}`,
	event: (name) => `its ${name} handler`,
};

/** Its handler can stop a tool, so the user may be relying on it without seeing it. */
export const GUARD = "event:tool_call";

/** Such as "/review and the tool search". Undefined where the findings do not say. */
export function lostFeatures(findings: Finding[]): string | undefined {
	const names = featuresOf(findings);
	const shown =
		names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED - 1), `${names.length - MOST_NAMED + 1} more`] : names;
	return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown[0];
}

/** Such as "/review stops working". A warning is a doubt, and is worded as one. */
export function lossOf(findings: Finding[]): string | undefined {
	const errors = findings.filter(({ severity }) => severity === "error");
	const worst = errors.length > 0 ? errors : findings;
	const lost = lostFeatures(worst);
	if (!lost) return undefined;
	if (errors.length === 0) return `${lost} may not work`;
	return `${lost} ${featuresOf(worst).length === 1 ? "stops" : "stop"} working`;
}

function featuresOf(findings: Finding[]): string[] {
	const capabilities = unique(findings.flatMap(({ affects = [] }) => affects));
	// A name with `*` is computed at run time, and would mean nothing to the user.
	const named = capabilities.filter((capability) => capability !== GUARD && !capability.includes("*"));
	const words = Object.entries(WORDS).flatMap(([kind, word]) =>
		named.map(splitCapability).flatMap(([its, name]) => (its === kind ? [word(oneLine(name))] : [])),
	);
	return capabilities.includes(GUARD) ? ["its check of tool calls", ...words] : words;
}
