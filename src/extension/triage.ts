// One run of the session's model in which it can only read files and call the issue tool.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Filing } from "./issues/filing.ts";
import { ISSUE_TOOL, issueTool } from "./issues/tool.ts";
import { narrowTools, type ToolSets, toolSetsOf } from "./tool-set.ts";

/** pi does not tell an extension that its message was refused, or taken by another extension. */
const START_WITHIN_MS = 20_000;

/** All that the user sees of the briefing, which follows it as a hidden message. */
const PROMPT = "Judge the findings of /check-extensions.";

/** How the model's run ended. */
export type Ending = "finished" | "cancelled" | "failed" | "never started" | "tool excluded";

interface Current {
	filing: Filing;
	tools: ToolSets;
	end(ending: Ending): void;
	hasStarted: boolean;
}

export class Triage {
	private readonly pi: ExtensionAPI;
	private current: Current | undefined;
	/** Outlasts a run that failed or is late: an older pi retries it after it has reported the end. */
	private guard: { briefing: string; allowed: string[] } | undefined;
	private ending: Ending = "never started";

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
		pi.on("before_agent_start", (event) => {
			const isOurs = "prompt" in event && !!event.prompt?.includes(PROMPT);
			if (!this.current && !isOurs) this.guard = undefined;
			// Another extension may have reworded the prompt.
			const isDue = isOurs || (this.current && !this.current.hasStarted);
			if (!this.guard || !isDue) return undefined;
			return { message: { customType: "check-extensions-briefing", content: this.guard.briefing, display: false } };
		});
		pi.on("agent_start", () => {
			if (this.current) this.current.hasStarted = true;
		});
		pi.on("agent_end", ({ messages }) => {
			const reason = messages.findLast((message) => message.role === "assistant")?.stopReason;
			this.current?.end(reason === "error" ? "failed" : reason === "aborted" ? "cancelled" : "finished");
		});
		// Another extension may switch tools back on.
		pi.on("tool_call", ({ toolName }) => {
			if (!this.guard || this.guard.allowed.includes(toolName)) return undefined;
			return { block: true, reason: `${toolName} is off while /check-extensions has the findings judged.` };
		});
	}

	/** Call it while pi is idle. */
	async run(briefing: string, filing: Filing, ctx: ExtensionCommandContext, signal: AbortSignal): Promise<Ending> {
		const tools = toolSetsOf(this.pi);
		const ended = new Promise<void>((resolve) => {
			const end = (ending: Ending): void => {
				// After a retry, the last attempt is the one that counts.
				this.ending = ending;
				resolve();
			};
			this.current = { filing, tools, end, hasStarted: false };
		});
		const timer = setInterval(() => {
			if (!this.current?.hasStarted && ctx.isIdle()) this.current?.end("never started");
		}, START_WITHIN_MS);
		const cancel = (): void => {
			ctx.abort();
			this.current?.end("cancelled");
		};
		signal.addEventListener("abort", cancel);
		try {
			// Registered only now, so that a session without a triage never has it.
			this.pi.registerTool(issueTool(() => this.current?.filing));
			narrowTools(this.pi, tools);
			if (!this.pi.getActiveTools().includes(ISSUE_TOOL)) return "tool excluded";
			this.guard = { briefing, allowed: [...tools.readOnly, ISSUE_TOOL] };
			this.pi.sendUserMessage(PROMPT, { deliverAs: "followUp" });
			// Waiting for idleness alone would return before the run has begun.
			await ended;
			if (this.current) await ctx.waitForIdle();
			if (this.ending === "finished" || this.ending === "cancelled") this.guard = undefined;
			return signal.aborted ? "cancelled" : this.ending;
		} finally {
			clearInterval(timer);
			signal.removeEventListener("abort", cancel);
			this.restoreTools();
		}
	}

	restoreTools(): void {
		if (this.current) this.pi.setActiveTools(this.current.tools.users);
		this.current = undefined;
	}
}
