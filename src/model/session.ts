// What running an extension's code shows.

/** How long pi gets to exit, and how long work from a replaced session gets to misfire. */
export const PATIENCE_SECONDS = 6;

export const USUAL_COLUMNS = 80;
export const NARROW_COLUMNS = 40;

/** `narrow` is the TUI in a narrow terminal. */
export type Mode = "tui" | "narrow" | "rpc" | "print";

export const MODE_NAMES: Record<Mode, string> = {
	tui: `the TUI at ${USUAL_COLUMNS} columns`,
	narrow: `the TUI at ${NARROW_COLUMNS} columns`,
	rpc: "RPC mode",
	print: "print mode",
};

/** Something that an extension opened and has not closed. */
export interface Handle {
	kind: "timer" | "watcher" | "server" | "socket" | "child process";
	/** The entry whose code opened it. */
	owner?: string;
	stack: string;
	/** Whether it will not end by itself within `PATIENCE_SECONDS`. */
	isLasting: boolean;
}

export interface Thrown {
	/** Empty where only the message is known. */
	name: string;
	message: string;
	/** Node's code, such as `ENOENT`. */
	code?: string;
	stack?: string;
}

export type Mishap =
	/** pi caught it. `part` names the function where a capability has several, such as `renderResult`. */
	| { kind: "threw"; error: Thrown; part?: string }
	/** pi would not do what it asked, such as send a message, or take what it returned. */
	| { kind: "refused"; error: Thrown }
	/** A prompt that works without it ended in this error. */
	| { kind: "failed-prompt"; error: Thrown }
	| { kind: "crashed"; error: Thrown }
	/** `stack` leads to where the component came from. */
	| { kind: "too-wide"; width: number; columns: number; endsPi: boolean; stack?: string }
	/** It used the console while the TUI was drawing. */
	| { kind: "printed"; isComplaint: boolean; stack?: string }
	| { kind: "request-lost"; lost: ("system prompt" | "tools")[]; isReplaced: boolean }
	/** Without a handle, its session_shutdown handler never returns. */
	| { kind: "never-exits"; handle?: Handle };

/** Whose code it is. Work that a factory started has no capability. */
export interface Culprit {
	path: string;
	capability?: string;
}

/** What went wrong in a rehearsal. */
export type Incident = Mishap &
	Culprit & {
		mode: Mode;
		/** What the rehearsal did to get there, oldest first. */
		steps: string[];
		/** The earlier step that set off the work, where it outlasted that step. */
		begunAt?: string;
		/** `unusual` input is valid, but a real caller may never give it. `invented` input lacks what the code may rely on. */
		input?: "unusual" | "invented";
	};
