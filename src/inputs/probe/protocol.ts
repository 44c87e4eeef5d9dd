// What the doctor and its probe say to each other: one JSON value a line, both ways, on descriptor 3.
// Extensions own the standard streams, and may print or read anything there.
import type { Discovery, Failure, Load } from "../../model/extension.ts";
import type { Inspection } from "../../model/inspection.ts";

export const CHANNEL = 3;

/** The variable that names the probe's `Lifeline`. It also marks each process that the probe starts. */
export const LIFELINE = "PI_CONTRACT_DOCTOR_PROBE";
/** How long the extensions' exit handlers get. */
export const LEAVE_SECONDS = 2;

/** A JSON file. The probe reads it as it starts, and leaves when it is removed. */
export interface Lifeline {
	terminal?: Terminal;
	/** The doctor's process id. */
	doctor?: number;
	leadsGroup: boolean;
}

export interface Terminal {
	/** Those of 0, 1 and 2 that are a terminal for the doctor. */
	descriptors: number[];
	columns: number;
	rows: number;
}

export interface DiscoverRequest {
	cwd: string;
	agentDir: string;
	configDir: string;
	builtInExtensions: string[];
	/** Files and folders to resolve as `-e` would. */
	paths: string[];
	/** Whose settings and folders to read. An `untrusted` project is listed, but its settings cannot name a program to run. */
	configured: "none" | "user" | "untrusted" | "all";
}

export interface LoadRequest {
	paths: string[];
	cwd: string;
	scratch: string;
	seconds: number;
	/** Shows the extensions no terminal, even where there is one. */
	isHeadless?: boolean;
}

export interface InspectRequest {
	specifiers: string[];
	scratch: string;
	/** pi's unbundled `dist` folder. A standalone binary has none. */
	dist?: string;
}

export interface Tasks {
	/** `consulted` lists the paths that pi looked at. */
	discover: { request: DiscoverRequest; result: Discovery & { consulted: string[] } };
	load: { request: LoadRequest; result: null };
	inspect: { request: InspectRequest; result: Inspection };
}

export type Command = { [Task in keyof Tasks]: { task: Task; request: Tasks[Task]["request"] } }[keyof Tasks];

export type Message =
	| { event: "loading"; path: string }
	| { event: "loaded"; load: Load }
	| { event: "failed"; path: string; failure: Failure }
	| { event: "wants-keys" }
	| { event: "spawned"; pid: number }
	| { event: "done"; result: unknown }
	| { event: "error"; message: string };
