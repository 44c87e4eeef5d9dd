// What the gate is asked, and what it answers.
import type { CheckOptions } from "../../engine/options.ts";
import type { Report } from "../../model/report.ts";
import type { ForPreload, ForWatch } from "./handover.ts";

export interface LaunchOptions
	extends Pick<CheckOptions, "cwd" | "pi" | "approve" | "timeout" | "cache" | "onProgress"> {
	/** pi's own arguments. */
	args?: string[];
	/** Start without the uncontracted extensions that would stop pi. */
	skipBroken?: boolean;
	/** False starts pi unchecked. */
	check?: boolean;
	/** Puts a yes-or-no question to the user. Without it, every such question is a refusal. */
	ask?: (question: string) => Promise<boolean>;
	/** Whether pi gets a terminal. The notice is then shown on its screen too. */
	hasTerminal?: boolean;
}

export interface Launch {
	start: true;
	/** Spawn this with `args`, and with `env` added to the environment. */
	command: string;
	args: string[];
	env: Record<string, string>;
	/** The entry files that pi will load. Absent where nothing was checked. */
	extensions?: string[];
	/** The ids of the extensions that pi starts without. */
	leftOut: string[];
	/** One line for the user, where something is wrong. */
	notice?: string;
	/** Whether a remembered pass stood in for the check. */
	remembered: boolean;
	/** For `pi remove`: call it once pi has exited with 0. It retires the contract, and may resolve to a line for the user. */
	afterSuccess?: () => Promise<string | undefined>;
}

export interface Refusal {
	start: false;
	message: string;
	advice: string;
	/** Holds only the findings that block the start. Absent where no check could be made. */
	report?: Report;
	/** The subcommand that is refused, where it is not a start. `advice` then holds the way around the check. */
	subcommand?: string;
}

export type LaunchPlan = Launch | Refusal;

/** What the check decided. It holds for any arguments that load the same extensions. */
export interface Permit extends Pick<Launch, "extensions" | "leftOut" | "notice" | "afterSuccess"> {
	command: [string, ...string[]];
	added: string[];
	/** Absent where the gate does not load the watch. */
	forWatch?: ForWatch;
	/** Present where Node's preload leaves extensions out. */
	forPreload?: ForPreload;
	/** The user's `-e` values and flags that belong to what is left out. */
	droppedPaths?: string[];
	droppedFlags?: string[];
}
