// Words what a user loses through a fault: commands, tools, providers and handlers.
import { splitCapability } from "../model/contract.ts";
import type { Finding } from "../model/finding.ts";
import { groupBy, unique } from "../util/lists.ts";
import { oneLine } from "../util/text.ts";

const MOST_NAMED = 4;

/** Its handler can stop a tool, so the user may be relying on it without seeing it. */
export const GUARD = "event:tool_call";

/** The phrases for the names of each kind, in the order in which a user would miss them. */
const WORDS: Record<string, (names: string[]) => string[]> = {
	guard: () => ["its check of tool calls"],
	provider: (names) => [`the ${plural("provider", names)} ${listed(names)}`],
	command: (names) => names.map((name) => `/${name}`),
	tool: (names) => [`the ${plural("tool", names)} ${listed(names)}`],
	shortcut: (names) => [`the ${plural("shortcut", names)} ${listed(names)}`],
	flag: (names) => names.map((name) => `--${name}`),
	event: (names) => [`its ${listed(names)} ${plural("handler", names)}`],
};

/** Such as "/review and the tool search". Undefined where the findings do not say. */
export function lostFeatures(findings: Finding[]): string | undefined {
	const all = featuresOf(findings);
	const named = all.length > MOST_NAMED ? all.slice(0, MOST_NAMED - 1) : all;
	const phrases = [...groupBy(named, ([kind]) => kind)].flatMap(
		([kind, features]) => WORDS[kind]?.(features.map(([, name]) => oneLine(name))) ?? [],
	);
	const rest = all.length - named.length;
	return listed(rest > 0 ? [...phrases, `${rest} more`] : phrases) || undefined;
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

function featuresOf(findings: Finding[]): [kind: string, name: string][] {
	// A name with `*` is computed at run time, and would mean nothing to the user.
	const capabilities = unique(findings.flatMap(({ affects = [] }) => affects)).filter((name) => !name.includes("*"));
	const features = capabilities.map((capability) => splitCapability(capability === GUARD ? "guard:" : capability));
	return Object.keys(WORDS).flatMap((wanted) => features.filter(([kind]) => kind === wanted));
}

function listed(items: string[]): string {
	return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}

function plural(noun: string, names: string[]): string {
	return names.length > 1 ? `${noun}s` : noun;
}
