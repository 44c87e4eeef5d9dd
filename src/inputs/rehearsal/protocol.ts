// What the doctor tells the conductor inside pi, and what it hears back: one JSON value a line, on descriptor 3.
import type { Culprit, Incident, Mode } from "../../model/session.ts";

export const SCRIPTED = { provider: "scripted", model: "model", otherModel: "other", baseUrl: "http://127.0.0.1:0/v1" };
export const START = "start pi";
/** The file in the working folder that made-up arguments name. */
export const SAMPLE_FILE = "notes.md";

export interface Player {
	/** The entry. */
	path: string;
	/** The real folder of its code, to recognise it in a stack. */
	folder: string;
	/** The providers that its factory registers. */
	providers: string[];
}

export interface Plan {
	mode: Mode;
	players: Player[];
	/** Whether commands, shortcuts and tools are called and dialogs answered. That needs the sandbox. */
	makesCalls: boolean;
	/** The steps that an earlier pi took before it ended. */
	taken: string[];
	/** The time that all the calls get together. */
	callSeconds: number;
	/** The time that session_start handlers get. */
	startSeconds: number;
}

export type Message =
	| { event: "step"; name: string; target?: Required<Culprit>; isCall?: boolean }
	| { event: "incident"; incident: Incident }
	/** `unfinished` was still running when its time was up, and `untried` never came to its turn. */
	| { event: "capability"; state: "registered" | "ran" | "unfinished" | "untried"; of: Required<Culprit> }
	| { event: "stuck"; path?: string }
	| { event: "quitting" };
