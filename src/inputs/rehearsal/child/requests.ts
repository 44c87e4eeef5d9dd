// Compares the model's request with and without each extension's handlers.
import type { Mishap } from "../../../model/session.ts";
import type { Request } from "./model.ts";
import type { Stage } from "./stage.ts";
import type { Step } from "./step.ts";

/** The events whose handlers can change a request, latest first. */
const SHAPING = ["before_provider_request", "context_with_system", "context", "before_agent_start", "input"];
/** A shorter line could be in any prompt. */
const TELLING_LENGTH = 30;

export function requestSteps(stage: Stage): Step[] {
	let plain: Request | undefined;
	const promptWith = (audible: string[]): Promise<void> => {
		stage.instruments.audible = audible;
		return stage.turn();
	};
	const withoutHandlers: Step = {
		name: "send a prompt without the extensions",
		run: async () => {
			await promptWith([]);
			[plain] = stage.model.requests;
		},
	};
	const comparisons = stage.players().flatMap(([{ handlers }, path]): Step[] => {
		const events = SHAPING.filter((name) => handlers.has(name));
		const culprit = { path, capability: `event:${events[0]}` };
		const run = async (): Promise<void> => {
			if (!plain) return;
			await stage.answerFor(culprit, promptWith([path]));
			const [request] = stage.model.requests;
			const mishap = request && lossIn(request, plain, stage.session.getActiveToolNames());
			if (mishap) stage.witness.report(culprit, mishap);
		};
		return events.length > 0 ? [{ name: "send a prompt with only this extension", run }] : [];
	});
	return comparisons.length > 0 ? [withoutHandlers, ...comparisons] : [];
}

/** Switching tools off is a choice, and so is taking out some of them. */
function lossIn(request: Request, plain: Request, activeTools: string[]): Mishap | undefined {
	const [before, after] = [systemPromptOf(plain), systemPromptOf(request)];
	const expectsTools = !!plain.tools?.some((tool) => activeTools.includes(tool.function?.name ?? ""));
	const lost = [
		...(before && !after ? (["system prompt"] as const) : []),
		...(expectsTools && !request.tools?.length ? (["tools"] as const) : []),
	];
	if (lost.length > 0) return { kind: "request-lost", lost, isReplaced: false };
	const lines = before.split("\n").filter((line) => line.length > TELLING_LENGTH);
	const isReplaced = lines.length > 0 && !lines.some((line) => after.includes(line));
	return isReplaced ? { kind: "request-lost", lost: ["system prompt"], isReplaced } : undefined;
}

function systemPromptOf({ messages }: Request): string {
	return (Array.isArray(messages) ? messages : [])
		.filter(({ role }) => role === "system" || role === "developer")
		.flatMap(({ content }) => (Array.isArray(content) ? content.map((part) => part?.text) : content))
		.join("\n")
		.trim();
}
