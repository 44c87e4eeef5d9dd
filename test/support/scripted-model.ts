// A model that pi reaches over the OpenAI protocol, and that answers as the test tells it to.
import { serve } from "./loopback.ts";

export function callTool(name, parameters) {
	const call = { name, arguments: JSON.stringify(parameters) };
	return { tool_calls: [{ index: 0, id: `call-${crypto.randomUUID()}`, type: "function", function: call }] };
}

/**
 * `script` gets each request as `{ tools, role, text, raw }`, where `role` and `text` are the last message's. It returns
 * `{ content }`, a `callTool(…)`, or `{ status }` for an HTTP error. `settings` is the content of pi's models.json.
 */
export async function scriptedModel(t, script) {
	const requests = [];
	const address = await serve(t, async (_request, body, response) => {
		const { role, content } = body.messages.findLast((message) => /^(user|tool)$/.test(message.role));
		const text = typeof content === "string" ? content : content.map((part) => part.text).join("\n");
		const tools = (body.tools ?? []).map((tool) => tool.function.name).sort();
		const request = { tools, role, text, raw: JSON.stringify(body) };
		requests.push(request);
		const delta = await script(request);
		if (delta.status) return response.writeHead(delta.status).end('{"error":{"message":"scripted failure"}}');
		const choices = [{ index: 0, delta, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }];
		response.writeHead(200, { "content-type": "text/event-stream" });
		response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
	});
	const provider = { baseUrl: `${address}/v1`, api: "openai-completions", apiKey: "x", models: [{ id: "m" }] };
	return { requests, settings: { providers: { scripted: provider } } };
}
