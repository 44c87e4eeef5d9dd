// What the checks of loads and contracts are given. They see all the extensions together.
import { join } from "node:path";
import { REGISTRY_FILE, type Registry } from "../model/contract.ts";
import type { Discovery, Examined } from "../model/extension.ts";
import type { Fault, Location } from "../model/finding.ts";
import type { BuiltIns, Host } from "../model/host.ts";

export interface SetUp {
	host: Host;
	/** In the order in which pi loads them. */
	extensions: Examined[];
	/** The registries that must be met in full. */
	registries: Registry[];
	builtIns: BuiltIns;
	missingPackages: string[];
	discovery?: Pick<Discovery, "incompletePackages">;
	/** The extensions' paths that exist, to tell a missing file from one that pi skips. */
	existingPaths: string[];
	missingUses: MissingUses;
}

/** What is known of each API in a `uses` list that this pi lacks. */
export type MissingUses = Record<string, Pick<Fault, "message" | "change" | "addedIn">>;

/** A fault, and whose it is. Without an extension it is the whole set-up's. */
export type Charged = [extension: Examined | undefined, fault: Fault];

/** `unfit` holds the extensions that the checks before this one have ruled out. */
export type SetUpCheck = (setUp: SetUp, unfit: ReadonlySet<Examined>) => Iterable<Charged>;

export function matchesCapability(pattern: string, capability: string): boolean {
	const [head = "", tail] = pattern.split("*");
	return tail === undefined ? pattern === capability : capability.startsWith(head) && capability.endsWith(tail);
}

/** The line that registers a capability, or the start of the entry. */
export function locateRegistration({ sources, entries, path }: Examined, capability: string): Location {
	const registrations = sources.flatMap((source) => source.registrations);
	const found =
		registrations.find((entry) => entry.capability === capability) ??
		registrations.find((entry) => matchesCapability(entry.capability, capability));
	return found?.location ?? { file: entries[0]?.path ?? path, line: 1, column: 1 };
}

/** The command that writes this extension's contract, for advice. */
export function syncCommand({ contract, scope, package: info }: Examined, option?: "--prune"): string {
	const isAuthors = !!info && contract?.registry.file === join(info.root, REGISTRY_FILE);
	const target = (contract?.registry.owner ?? scope) === "user" ? "--user" : isAuthors && ".";
	return `\`${["pi-contract-doctor sync", target, option].filter(Boolean).join(" ")}\``;
}
