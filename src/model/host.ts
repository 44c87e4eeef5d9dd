// The pi that extensions are checked against.

export const PI_PACKAGE = "@earendil-works/pi-coding-agent";
export const OLDEST_LOADABLE_PI = "0.74.0";

export const FIRST_PI_WITH_TRUST = "0.79.0";

export interface Host {
	/** The package name, which differs in a fork. */
	name: string;
	version: string;
	/** The package folder, or the executable of a standalone binary. */
	path: string;
	/** The script that `pi` runs. A standalone binary has none. */
	script?: string;
	/** The program and leading arguments that start this pi. */
	command: [string, ...string[]];
	/** `pi`, or a fork's own name. */
	appName: string;
	/** `.pi`, or a fork's own folder name. */
	configDir: string;
	nodeRange?: string;
	/** Whether the doctor installed it, rather than the user. */
	downloaded?: boolean;
}

/** `undecided` is a project that pi would ask about. */
export type Trust = "trusted" | "refused" | "undecided";

/** The names that pi keeps for itself. */
export interface BuiltIns {
	extensions: string[];
	commands: string[];
	/** The keys that an extension cannot take, each as `ACTION KEY`. */
	reservedKeys: string[];
}

/** The variable that moves the agent folder. */
export function agentDirVariable(host: Pick<Host, "appName">): string {
	return `${host.appName.toUpperCase()}_CODING_AGENT_DIR`;
}
