// The scripted model. It answers in pi's own process, because the sandbox may allow no socket at all.
import { setImmediate } from "node:timers/promises";
import { SCRIPTED } from "../protocol.ts";

/** An extension that sends a follow-up after each answer would never let a step end. */
const ANSWERS_A_STEP = 8;

export interface ToolCall {
	name: string;
	args: unknown;
}

/** In the format of OpenAI's chat completions. */
export interface Request {
	messages?: { role?: string; content?: unknown }[];
	tools?: { function?: { name?: string } }[];
}

export class ScriptedModel {
	/** The agent's requests in the current step. */
	requests: Request[] = [];
	private calls: ToolCall[] = [];
	private callsMade = 0;
	/** Extensions ask the model too, and get a plain answer. */
	private isAgentNext = false;

	private readonly fetch = globalThis.fetch;

	constructor() {
		this.wrapFetch();
	}

	/** Some releases put their own `fetch` back after the extensions have loaded, and again at a reload. */
	private wrapFetch(): void {
		const { fetch } = this;
		if (globalThis.fetch !== fetch) return;
		globalThis.fetch = (input, init) =>
			String(input).startsWith(SCRIPTED.baseUrl) ? this.answer(String(init?.body)) : fetch(input, init);
	}

	/** Starts a step, in which the agent's first answer makes these calls. */
	script(calls: ToolCall[]): void {
		this.wrapFetch();
		[this.calls, this.requests] = [calls, []];
	}

	expectAgent(): void {
		this.isAgentNext = true;
	}

	private async answer(body: string): Promise<Response> {
		const calls = this.isAgentNext ? this.calls.splice(0) : [];
		if (this.isAgentNext) this.requests.push(JSON.parse(body));
		this.isAgentNext = false;
		await setImmediate();
		if (this.requests.length > ANSWERS_A_STEP) return new Response("The script has ended.", { status: 400 });
		const toolCalls = calls.map(({ name, args }, index) => ({
			index,
			id: `call${this.callsMade++}`,
			type: "function",
			function: { name, arguments: JSON.stringify(args) },
		}));
		const choice =
			calls.length > 0
				? { delta: { tool_calls: toolCalls }, finish_reason: "tool_calls" }
				: { delta: { content: "Done." }, finish_reason: "stop" };
		const usage = { prompt_tokens: 1200, completion_tokens: 30, total_tokens: 1230 };
		const chunk = JSON.stringify({ choices: [{ index: 0, ...choice }], usage });
		return new Response(`data: ${chunk}\n\ndata: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
	}
}
