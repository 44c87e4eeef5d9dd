// The pi that extensions are checked against.

export const PI_PACKAGE = "@earendil-works/pi-coding-agent";
/** The name of the releases before `OLDEST_LOADABLE_PI`. */
export const OLD_PI_PACKAGE = "@mariozechner/pi-coding-agent";
export const OLDEST_LOADABLE_PI = "0.74.0";
/** A fork that has gone its own way. */
export const OH_MY_PI = "@oh-my-pi/pi-coding-agent";

export const FIRST_PI_WITH_TRUST = "0.79.0";
export const FIRST_PI_WITH_PROXY_SETTING = "0.79.5";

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
	/** The Node, or Bun, that pi's launcher runs the script with. Without a launcher, it is the doctor's own. */
	runtime?: Runtime;
	/** The variables that pi's launcher sets. They can hold secrets, and a map stays out of any JSON. */
	variables?: Map<string, string>;
	/** Whether the doctor installed it, rather than the user. */
	downloaded?: boolean;
	/** Absent where it cannot be told, as for a source checkout, and for a downloaded pi. */
	installation?: Installation;
}

export interface Runtime {
	path: string;
	/** Absent for Bun. */
	nodeVersion?: string;
	/** Whether the launcher lets `NODE_OPTIONS` through. */
	keepsOptions: boolean;
}

/** What put a pi where it is, and so what can replace it. */
export type Installation =
	/** `npm install -g --prefix PREFIX`, also under a version manager's Node. */
	| { by: "npm"; prefix: string }
	/** pi's own installer. `root` holds `current-version` and `releases`. */
	| { by: "installer"; root: string }
	| { by: "version-manager"; manager: "mise" | "volta" | "asdf" }
	/** A dependency of the package in `folder`. */
	| { by: "project"; folder: string }
	/** A global install by that tool, or a standalone binary that the user unpacked. */
	| { by: "pnpm" | "yarn" | "bun" | "nix" | "homebrew" | "binary" };

/** `undecided` is a project that pi would ask about. */
export type Trust = "trusted" | "refused" | "undecided";

/** The names that pi keeps for itself. */
export interface BuiltIns {
	extensions: string[];
	commands: string[];
	/** The keys that an extension cannot take, each as `ACTION KEY`. */
	reservedKeys: string[];
	/** Every key that pi binds, in the same form. */
	keys?: string[];
}

/** Starts this pi itself. `host.command` may be a launcher, which needs the user's own home. */
export function directCommand({ script, path, runtime }: Host): [string, ...string[]] {
	return script ? [runtime?.path ?? process.execPath, script] : [path];
}

/** Whether a module that `NODE_OPTIONS` names runs inside this pi. */
export function takesNodePreload({ script, runtime }: Host): boolean {
	return !!script && (!runtime || (!!runtime.nodeVersion && runtime.keepsOptions));
}

/** The variable that moves the agent folder. */
export function agentDirVariable(host: Pick<Host, "appName">): string {
	return `${host.appName.toUpperCase()}_CODING_AGENT_DIR`;
}
