// Narrows the session's tools for a triage, and gives the user's own set back.
import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";
import { ISSUE_TOOL } from "./issues/tool.ts";

const READ_ONLY = ["read", "grep", "find", "ls"];
/** The entry in .pi/extensions looks for this name too. */
const RECORD = "check-extensions-tools";

export interface ToolSets {
	users: string[];
	readOnly: string[];
}

export function toolSetsOf(pi: ExtensionAPI): ToolSets {
	const users = pi.getActiveTools();
	// A tool that another extension has put in the place of a built-in one may do anything.
	const builtIn = pi
		.getAllTools()
		.filter(({ name, sourceInfo }) => READ_ONLY.includes(name) && sourceInfo.source === "builtin")
		.map(({ name }) => name);
	// Someone who took pi's `read` away does not want `grep` to read in its place.
	const mayRead = builtIn.includes("read") && users.includes("read");
	return { users, readOnly: builtIn.filter((name) => mayRead || users.includes(name)) };
}

export function narrowTools(pi: ExtensionAPI, sets: ToolSets): void {
	pi.appendEntry(RECORD, sets);
	pi.setActiveTools([...sets.readOnly, ISSUE_TOOL]);
}

/** A resumed session gets the tools of its last model request from pi. If that was a triage's, they are too few. */
export function restoreAfterResume(pi: ExtensionAPI, branch: SessionEntry[]): void {
	let sets: ToolSets | undefined;
	let endsInTriage = false;
	const hasIssueTool = (tools: { name: string }[] = []): boolean => tools.some(({ name }) => name === ISSUE_TOOL);
	for (const entry of branch) {
		if (entry.type === "custom" && entry.customType === RECORD) sets = entry.data as ToolSets;
		if (entry.type !== "message" || entry.message.role !== "system") continue;
		if (hasIssueTool(entry.message.toolsRemoved)) endsInTriage = false;
		if (hasIssueTool(entry.message.toolsAdded)) endsInTriage = true;
	}
	if (!sets || !endsInTriage) return;
	const { users, readOnly } = sets;
	const active = pi.getActiveTools();
	// Otherwise the tools were chosen anew, as on the command line.
	if (!readOnly.every((name) => active.includes(name))) return;
	const addedSince = active.filter((name) => ![...users, ...readOnly, ISSUE_TOOL].includes(name));
	pi.setActiveTools([...users, ...addedSince]);
}
