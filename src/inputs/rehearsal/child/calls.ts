// The steps that call what the extensions have registered. They run only in the sandbox.
import { isDeepStrictEqual } from "node:util";
import { SAMPLE_FILE } from "../protocol.ts";
import { argumentsFor } from "./arguments.ts";
import { noComponent } from "./components.ts";
import type { Command, LiveExtension, Tool } from "./sdk.ts";
import type { Stage } from "./stage.ts";
import type { Step } from "./step.ts";
import { drawn, press } from "./user.ts";
import { thrownOf } from "./witness.ts";

/** How many of a command's completions, and of the choices in a tool's schema, are tried. */
const VARIANTS = 6;

/** The first step of each capability comes before any second one, in case time runs out. */
export async function callSteps(stage: Stage): Promise<Step[]> {
	const series: Step[][] = [];
	for (const [extension, path] of stage.players()) {
		// Print mode has nobody to type a command.
		if (stage.plan.mode !== "print")
			for (const [name, command] of extension.commands) series.push(await commandSteps(stage, path, name, command));
		for (const { definition } of extension.tools.values()) series.push(toolSteps(stage, path, definition));
		if (stage.isTui) series.push(...screenSteps(stage, extension, path).map((step) => [step]));
	}
	if (stage.plan.mode === "rpc") series.push(...providerSteps(stage).map((step) => [step]));
	// Where time runs out, the modes have begun at different ends.
	if (stage.plan.mode !== "narrow") series.reverse();
	const rounds = Math.max(0, ...series.map((steps) => steps.length));
	return Array.from({ length: rounds }, (_, round) => series.flatMap((steps) => steps[round] ?? [])).flat();
}

async function commandSteps(stage: Stage, path: string, name: string, command: Command): Promise<Step[]> {
	const target = { path, capability: `command:${name}` };
	const registered = stage.session.extensionRunner.getRegisteredCommands();
	const typed = `/${registered.find(({ handler }) => handler === Reflect.get(command, "handler"))?.invocationName ?? name}`;
	const offered = await completionsOf(command);
	const running = (text: string, input?: Step["input"]): Step => ({
		name: `run ${text}`,
		target,
		input,
		run: () => stage.session.prompt(text),
	});
	const completing: Step = {
		name: `complete the argument of ${typed}`,
		target,
		run: () => type(stage, `${typed} `, offered[0]?.[0] ?? "a", "Tab"),
	};
	return [
		running(typed),
		...(stage.isTui && command.getArgumentCompletions ? [completing] : []),
		...offered.slice(0, VARIANTS).map((argument) => running(`${typed} ${argument}`)),
		running(`${typed} hello`, "unusual"),
	];
}

async function completionsOf(command: Command): Promise<string[]> {
	const asking = (async () => command.getArgumentCompletions?.(""))().catch(() => undefined);
	const items = await Promise.race([asking, drawn()]);
	return (Array.isArray(items) ? items : []).flatMap(
		(item) => [item?.value, item?.label, item].find((text) => typeof text === "string") ?? [],
	);
}

/** Types keys after some text, waiting each time for pi's list of completions, and clears the editor. */
export async function type({ bindings }: Stage, before: string, ...keys: string[]): Promise<void> {
	bindings.uiContext?.setEditorText(before);
	for (const key of keys) {
		await press(key);
		await drawn();
		await drawn();
	}
	bindings.uiContext?.setEditorText("");
}

function toolSteps(stage: Stage, path: string, { name, parameters }: Tool): Step[] {
	const made = [false, true].flatMap((isSparse) =>
		Array.from({ length: VARIANTS }, (_, choice) => ({
			isSparse,
			args: argumentsFor(parameters, { choice, isSparse }),
		})),
	);
	return made
		.filter(({ args }, index) => made.findIndex((other) => isDeepStrictEqual(other.args, args)) === index)
		.map(({ args, isSparse }) => ({
			name: `let the model call ${name} with ${JSON.stringify(args)}`,
			target: { path, capability: `tool:${name}` },
			input: isSparse ? "unusual" : undefined,
			run: () => stage.turn([{ name, args }]),
		}));
}

/** pi selects only a model that needs no login. Its request then finds no network, unless it fails sooner. */
function providerSteps(stage: Stage): Step[] {
	const { modelRegistry } = stage.session.extensionRunner.createContext();
	return stage.plan.players.flatMap(({ path, providers }) =>
		providers.flatMap((name) => {
			const model = modelRegistry.getAll().find(({ provider }) => provider === name);
			const target = { path, capability: `provider:${name}` };
			if (!model || !modelRegistry.hasConfiguredAuth(model)) return [];
			const run = async (): Promise<void> => {
				await stage.session.setModel(model);
				await stage.answerFor(target, stage.session.prompt("Hello."));
			};
			return { name: `send a prompt to a model of ${name}`, target, run };
		}),
	);
}

/** Shortcuts and renderers exist only in the TUI. */
function screenSteps(stage: Stage, extension: LiveExtension, path: string): Step[] {
	const shortcuts = [...extension.shortcuts].map(
		([key, shortcut]): Step => ({
			name: `press ${key}`,
			target: { path, capability: `shortcut:${key}` },
			run: () => shortcut.handler(stage.session.extensionRunner.createContext()),
		}),
	);
	// An invented entry stays out of the session, where the extension would later read it as its own.
	const renderers = [...extension.messageRenderers, ...(extension.entryRenderers ?? [])].map(
		([customType, render]): Step => {
			const target = { path, capability: `renderer:${customType}` };
			const message = { role: "custom", customType, content: SAMPLE_FILE, display: true, timestamp: Date.now() };
			const run = (): void => {
				const component = render(message, { expanded: stage.plan.mode === "narrow" }, stage.bindings.uiContext?.theme);
				try {
					component?.render(process.stdout.columns);
				} catch (error) {
					const thrown = component.render ? thrownOf(error) : noComponent(component);
					stage.witness.report(target, { kind: "threw", error: thrown, part: "renderer" });
				}
			};
			return { name: `draw a ${customType} message`, target, input: "invented", run };
		},
	);
	return [...shortcuts, ...renderers];
}
