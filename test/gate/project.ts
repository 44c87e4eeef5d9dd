// The set-up that the gate's tests start from: a core extension, and an optional one.
import { join } from "node:path";
import { extension, ROOT, registry, Sandbox, withCommand } from "../support/sandbox.ts";

export const REGISTRY = ".pi/extensions/contracts.json";
export const GUARD = ".pi/extensions/guard.ts";
export const NOTES = ".pi/extensions/notes.ts";
export const WATCH = join(ROOT, ".pi/extensions/contract-watch.ts");
export const THROWS = withCommand("never", 'throw new Error("no database");');
/** Guards only the sessions that its tool starts. */
export const SUBAGENTS = extension(
	`const inChild = (child: ExtensionAPI) => child.on("tool_call", () => ({ block: true }));
	const execute = async () => new DefaultResourceLoader({ cwd: ".", agentDir: ".", extensionFactories: [inChild] }).reload();
	pi.registerTool({ name: "delegate", label: "", description: "", parameters: { type: "object" }, execute });`,
	'import { DefaultResourceLoader, type ExtensionAPI } from "@earendil-works/pi-coding-agent";',
);
export const CONTRACTS = { guard: { failureMode: "fatal" }, notes: {} };

export function project(files = {}) {
	return new Sandbox({
		[GUARD]: withCommand("guard"),
		[NOTES]: withCommand("notes"),
		[REGISTRY]: registry(CONTRACTS),
		...files,
	});
}

/** Leaves out the commands of pi's built-in extensions. */
export function ours(commands) {
	return commands?.filter((name) => !["llama", "mcp"].includes(name));
}
