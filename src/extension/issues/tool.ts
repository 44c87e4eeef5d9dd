// The one tool through which the model files. It can name findings and give reasons, and nothing else.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Filing, Proposal } from "./filing.ts";
import { outcomeLine } from "./outcome.ts";

export const ISSUE_TOOL = "file_extension_issues";

const PARAMETERS = {
	type: "object",
	required: ["issues"],
	additionalProperties: false,
	properties: {
		issues: {
			type: "array",
			minItems: 1,
			items: {
				type: "object",
				required: ["fingerprints", "reasoning"],
				additionalProperties: false,
				properties: {
					fingerprints: {
						type: "array",
						minItems: 1,
						items: { type: "string" },
						description: "The findings of one extension that share a cause",
					},
					reasoning: { type: "string", minLength: 1, description: "Why this deserves an issue, in plain text" },
				},
			},
		},
	},
};

export function issueTool(currentFiling: () => Filing | undefined): ToolDefinition {
	return {
		name: ISSUE_TOOL,
		label: "File extension issues",
		description: "Files GitHub issues for findings of /check-extensions, or gives the user drafts where it may not.",
		parameters: PARAMETERS,
		// Otherwise pi switches it on when /tree goes back to before the triage.
		defaultActive: false,
		// Two calls at once would open two dialogs at once.
		executionMode: "sequential",
		async execute(_id, parameters, signal, _onUpdate, ctx) {
			const filing = currentFiling();
			if (!filing) throw new Error("This tool works only during /check-extensions. Ask the user to run it.");
			const outcomes = await filing.file((parameters as { issues: Proposal[] }).issues, ctx, signal);
			return { content: [{ type: "text", text: outcomes.map(outcomeLine).join("\n") }], details: {} };
		},
	};
}
