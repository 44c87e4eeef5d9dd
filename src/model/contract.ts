// The registry, contracts.json.
import type { Location } from "./finding.ts";

export const REGISTRY_FILE = "contracts.json";

export type FailureMode = "fatal" | "degrade";

export interface Ignore {
	code: string;
	symbol?: string;
	reason: string;
}

/** A contract as the file holds it. */
export interface Contract {
	id: string;
	entry?: string;
	package?: string;
	contractVersion?: number;
	piRange?: string;
	failureMode: FailureMode;
	requires?: string[];
	provides?: string[];
	uses?: string[];
	ignore?: Ignore[];
}

/** `package` is an author's registry beside the package.json of a package that someone else installed. */
export type RegistryOwner = "project" | "user" | "package";

export interface Registry {
	file: string;
	owner: RegistryOwner;
	piRange?: string;
	contracts: Contract[];
	/** Where a field stands in the file, or its nearest parent that does. */
	locate(...path: (string | number)[]): Location;
}

/** Capabilities with these prefixes are compared with what really registers. Any other prefix is logical. */
export const REGISTERED_KINDS = ["tool", "command", "flag", "event", "provider", "shortcut"] as const;
export type RegisteredKind = (typeof REGISTERED_KINDS)[number];

/** Splits `tool:search` into its kind and its name. */
export function splitCapability(capability: string): [kind: string, name: string] {
	const colon = capability.indexOf(":");
	return [capability.slice(0, colon), capability.slice(colon + 1)];
}

/** Only one contract may provide it. */
export function isExclusive(capability: string): boolean {
	return !/^(event|command|shortcut):/.test(capability);
}

export function isRegistered(capability: string): boolean {
	return REGISTERED_KINDS.some((kind) => capability.startsWith(`${kind}:`));
}

/** What a guard declares. */
export const TOOL_CALL = "event:tool_call";

/** The contract's ignore for a finding. */
export function ignoreOf(contract: Contract, code: string, symbol?: string): Ignore | undefined {
	return contract.ignore?.find((ignore) => ignore.code === code && (ignore.symbol ?? symbol) === symbol);
}

/** Whether a tool's run leads to a registration. It is then mostly for a session that the tool starts, as a subagent's. */
export function comesWithATool({ triggers }: { triggers: string[] }): boolean {
	return triggers.some((trigger) => trigger.startsWith("tool:"));
}
