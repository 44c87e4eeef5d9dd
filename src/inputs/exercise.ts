// Takes extensions through a real session with a scripted model: start, one turn, a new session and shutdown.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import type { Incident } from "../model/extension.ts";
import { agentDirVariable, type Host } from "../model/host.ts";
import { atTheLatestOnExit, killTree, OWN_GROUP, withScratchFolder } from "../platform/cleanup.ts";
import { scratchSurroundings } from "./probe/environment.ts";

/** The model calls our own tool, because an extension may have replaced any built-in one. */
const TOOL = "doctor_ping";
/** How long timers from the first session get to misfire in the second. */
const LINGER_MS = 1200;

export interface Exercised {
	incidents: Incident[];
	/** The tools and commands that each entry had during the session. */
	registrations: { path: string; capability: string }[];
	/** The step at which pi stopped answering. */
	stuckAt?: string;
}

function observer(log: string): string {
	return `import { appendFileSync } from "node:fs";
	export default (pi) => {
		const text = "pong";
		pi.registerTool({ name: "${TOOL}", label: text, description: text, parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text }], details: {} }) });
		const note = (kind, { name, sourceInfo }) => appendFileSync(${JSON.stringify(log)}, JSON.stringify({ path: sourceInfo?.path, capability: kind + name.replace(/:\\d+$/, "") }) + "\\n");
		for (const event of ["session_start", "agent_end"]) pi.on(event, () => {
			for (const tool of pi.getAllTools()) note("tool:", tool);
			for (const command of pi.getCommands()) if (command.source === "extension") note("command:", command);
		});
	};`;
}

/** An extension that takes pi down is named, and the others go through the session again without it. */
export async function exercise(host: Host, paths: string[], seconds: number): Promise<Exercised> {
	const result = await withScratchFolder((scratch) => runSession(host, paths, seconds, scratch));
	const culprit = result.incidents.find(({ event }) => !event);
	const others = paths.filter((path) => path !== culprit?.path);
	if (!culprit || others.length === 0) return result;
	const rest = await exercise(host, others, seconds);
	const isCulprits = ({ path }: { path: string }): boolean => path === culprit.path;
	return {
		...rest,
		incidents: [...result.incidents.filter(isCulprits), ...rest.incidents],
		registrations: [...result.registrations.filter(isCulprits), ...rest.registrations],
	};
}

async function scriptedModel(): Promise<Server> {
	const script: object[] = [
		{ tool_calls: [{ index: 0, id: "call", type: "function", function: { name: TOOL, arguments: "{}" } }] },
	];
	const server = createServer((request, response) => {
		request.resume().on("end", () => {
			const delta = script.shift() ?? { content: "Done." };
			const choices = [{ index: 0, delta, finish_reason: "tool_calls" in delta ? "tool_calls" : "stop" }];
			response
				.writeHead(200, { "content-type": "text/event-stream" })
				.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
		});
	});
	return new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server)));
}

async function runSession(host: Host, paths: string[], seconds: number, scratch: string): Promise<Exercised> {
	const { cwd, env } = scratchSurroundings(host, scratch);
	const [log, observerFile] = [join(scratch, "registrations"), join(scratch, "observer.ts")];
	const server = await scriptedModel();
	const scripted = {
		baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
		api: "openai-completions",
		apiKey: "none",
		models: [{ id: "model" }],
	};
	writeFileSync(
		join(env[agentDirVariable(host)] as string, "models.json"),
		JSON.stringify({ providers: { scripted } }),
	);
	writeFileSync(observerFile, observer(log));
	appendFileSync(log, "");

	const [command, ...leading] = host.command;
	const args = [
		...leading,
		"--mode",
		"rpc",
		"--offline",
		"--model",
		"scripted/model",
		"-ne",
		...[...paths, observerFile].flatMap((path) => ["-e", path]),
	];
	const child = spawn(command, args, { ...OWN_GROUP, cwd, env });
	const stop = atTheLatestOnExit(() => killTree(child.pid));
	const send = (message: object): void => void child.stdin?.write(`${JSON.stringify(message)}\n`);
	const incidents: Incident[] = [];
	const heard = new Set<string>();
	let [partial, stderr, exitCode] = ["", "", undefined as number | null | undefined];
	child.stdin?.on("error", () => {});
	child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
		stderr = (stderr + chunk).slice(-20_000);
	});
	child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
		const lines = (partial + chunk).split("\n");
		partial = lines.pop() ?? "";
		for (const { type, command: answered, id, extensionPath, event, error } of lines.map(parseMessage)) {
			heard.add(answered ?? type ?? "");
			if (type === "extension_ui_request") send({ type: "extension_ui_response", id, cancelled: true });
			if (type === "extension_error" && extensionPath)
				incidents.push({ path: extensionPath, event: event ?? "unknown", message: error ?? "" });
		}
	});
	child.on("close", (code) => {
		exitCode = code;
	});
	child.on("exit", stop);

	const until = async (isDone: () => boolean, limit: number): Promise<boolean> => {
		for (const deadline = Date.now() + limit * 1000; !isDone() && exitCode === undefined && Date.now() < deadline; )
			await sleep(10);
		return isDone();
	};
	const ask = (message: { type: string; message?: string }, limit: number): Promise<boolean> => {
		send(message);
		return until(() => heard.has(message.type), limit);
	};
	const steps: [string, () => Promise<boolean>][] = [
		["the start", () => ask({ type: "get_state" }, seconds * (1 + paths.length / 10))],
		// An extension may handle the input itself, and then no turn follows.
		[
			"the turn",
			async () =>
				(await ask({ type: "prompt", message: "Hello." }, seconds)) &&
				(!(await until(() => heard.has("agent_start"), 3)) || until(() => heard.has("agent_end"), seconds)),
		],
		[
			"the new session",
			async () =>
				(await ask({ type: "new_session" }, seconds)) && !(await until(() => exitCode !== undefined, LINGER_MS / 1000)),
		],
		[
			"the shutdown",
			async () => !!child.stdin?.end() && (await until(() => exitCode !== undefined, seconds)) && exitCode === 0,
		],
	];
	let stuckAt: string | undefined;
	for (const [name, step] of steps) if (!stuckAt && !(await step())) stuckAt = name;
	const crash = stuckAt && exitCode !== undefined ? crashIn(stderr, paths) : undefined;
	stop();
	server.close().closeAllConnections();
	const registrations = existsSync(log)
		? readFileSync(log, "utf8")
				.split("\n")
				.filter(Boolean)
				.map((line) => JSON.parse(line))
		: [];
	return { incidents: [...incidents, ...(crash ? [crash] : [])], registrations, stuckAt: crash ? undefined : stuckAt };
}

function parseMessage(line: string): Record<string, string | undefined> {
	try {
		return JSON.parse(line) ?? {};
	} catch {
		return {};
	}
}

/** The uncaught error that Node printed last, charged to the entry that is nearest to a file in its stack. */
function crashIn(stderr: string, paths: string[]): Incident | undefined {
	const [stack, message] = [...stderr.matchAll(/^\w*Error\b[^:\n]*: (.*)(?:\n\s+at .*)+/gm)].at(-1) ?? [];
	const byDepth = paths.toSorted((a, b) => b.length - a.length);
	const path =
		byDepth.find((entry) => stack?.includes(entry)) ?? byDepth.find((entry) => stack?.includes(dirname(entry)));
	return path && message ? { path, message, stack } : undefined;
}
