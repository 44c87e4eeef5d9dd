// Registers /check-extensions. All the rest is imported on first use, so that pi's start does not pay for it.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { CheckExtensions } from "../../dist/extension/command.js";

export default function (pi: ExtensionAPI): void {
	let command: Promise<CheckExtensions> | undefined;
	const load = (): Promise<CheckExtensions> => {
		command ??= create(pi);
		return command;
	};
	pi.registerCommand("check-extensions", {
		description: "Check the extensions against this pi, and file issues for what is broken",
		getArgumentCompletions: async (typed) => (await load()).complete(typed),
		handler: async (typed, ctx) => (await load()).run(typed, ctx),
	});

	const afterReturning = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
		const branch = ctx.sessionManager.getBranch();
		if (branch.some((entry) => entry.type === "custom" && entry.customType === "check-extensions-tools"))
			(await import("../../dist/extension/tool-set.js")).restoreAfterResume(pi, branch);
	};
	pi.on("session_start", afterReturning);
	pi.on("session_tree", afterReturning);
}

async function create(pi: ExtensionAPI): Promise<CheckExtensions> {
	const { CheckExtensions } = await import("../../dist/extension/command.js");
	// pi serves its own modules to TypeScript files only, so the built code gets them from here.
	const agent = await import("@earendil-works/pi-coding-agent");
	const { matchesKey, wrapTextWithAnsi } = await import("@earendil-works/pi-tui");
	return new CheckExtensions(pi, {
		agentDir: agent.getAgentDir(),
		packageDir: agent.getPackageDir ? agent.getPackageDir() : undefined,
		isKey: matchesKey,
		wrap: wrapTextWithAnsi,
	});
}
