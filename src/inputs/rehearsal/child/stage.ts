// The running pi as the conductor sees it: its current session, with every extension under watch.
import { setTimeout as sleep } from "node:timers/promises";
import type { Culprit } from "../../../model/session.ts";
import { isInside } from "../../../platform/files.ts";
import { Handles } from "../../live/handles.ts";
import { type Plan, SCRIPTED } from "../protocol.ts";
import { Components } from "./components.ts";
import { watchConsole } from "./console.ts";
import { Instruments } from "./instrument.ts";
import { ScriptedModel, type ToolCall } from "./model.ts";
import type { Bindings, LiveExtension, Runner, Sdk, Session } from "./sdk.ts";
import { drawn, User } from "./user.ts";
import { send, thrownOf, Witness } from "./witness.ts";

/** The model calls our own tool, because an extension may have replaced any built-in one. */
export const OWN_TOOL = "doctor_ping";

export class Stage {
	readonly plan: Plan;
	readonly witness: Witness;
	readonly instruments: Instruments;
	readonly user: User;
	readonly handles: Handles;
	readonly model = new ScriptedModel();
	/** The entries with a call that was still running when its step ended. */
	readonly busy = new Set<string>();
	session!: Session;
	bindings!: Bindings;
	private scriptedModel?: object;

	/** `onStarted` runs once the first session has started, and pi waits for it. */
	constructor(plan: Plan, sdk: Sdk, onStarted: () => Promise<void>) {
		this.plan = plan;
		this.witness = new Witness(plan);
		if (plan.mode === "tui") watchConsole(this.witness);
		const components = new Components(this.witness, sdk);
		this.instruments = new Instruments(this.witness, components);
		this.user = new User(plan, this.witness, components);
		this.handles = new Handles(() => this.witness.owner.getStore()?.path);
		const stage = this;
		const { bindCore } = sdk.ExtensionRunner.prototype;
		sdk.ExtensionRunner.prototype.bindCore = function (this: Runner, ...args) {
			if (isOurs(this)) stage.watch(this);
			return bindCore.apply(this, args);
		};
		const { bindExtensions } = sdk.AgentSession.prototype;
		sdk.AgentSession.prototype.bindExtensions = async function (this: Session, bindings) {
			if (!isOurs(this.extensionRunner)) return bindExtensions.call(this, bindings);
			const isFirst = !stage.session;
			[stage.session, stage.bindings] = [this, bindings];
			stage.scriptedModel ??= this.model;
			stage.watchRegistrations();
			// A command may quit, and the other steps should still be taken.
			const attended = { ...bindings, shutdownHandler: () => {} };
			await bindExtensions.call(this, {
				...attended,
				uiContext: bindings.uiContext && stage.user.attend(bindings.uiContext),
			});
			if (isFirst) await onStarted();
		};
	}

	get isTui(): boolean {
		return this.plan.mode === "tui" || this.plan.mode === "narrow";
	}

	/** Each extension under test, with its entry. */
	players(runner: Runner = this.session.extensionRunner): [LiveExtension, path: string][] {
		return runner.extensions.flatMap((extension) => {
			const player = this.plan.players.find(({ path }) => isInside(path, extension.path));
			return player ? [[extension, player.path]] : [];
		});
	}

	watchRegistrations(): void {
		for (const [extension, path] of this.players()) this.instruments.watchRegistrations(extension, path);
	}

	/** Tells the doctor of the tools and commands, some of which a load does not see. */
	announceRegistrations(): void {
		for (const [{ tools, commands }, path] of this.players()) {
			for (const [kind, names] of Object.entries({ tool: tools.keys(), command: commands.keys() }))
				for (const name of names)
					send({ event: "capability", state: "registered", of: { path, capability: `${kind}:${name}` } });
		}
	}

	/** One prompt, which the model answers with these calls. */
	async turn(calls: ToolCall[] = []): Promise<void> {
		const { session } = this;
		if (session.model?.provider !== SCRIPTED.provider) await this.selectModel(SCRIPTED.model);
		const active = session.getActiveToolNames();
		const inactive = calls.map(({ name }) => name).filter((name) => !active.includes(name));
		if (inactive.length > 0) session.setActiveToolsByName([...active, ...inactive]);
		this.model.script(calls);
		await session.prompt("Hello.");
	}

	/** Charges to `culprit` a prompt that ends in an error, where none of its functions was seen to throw it. */
	async answerFor(culprit: Culprit, prompting: Promise<void>): Promise<void> {
		const failure = await prompting.then(
			() => this.session.messages.at(-1)?.errorMessage,
			(error: unknown) => error,
		);
		const error = thrownOf(failure);
		if (failure && !this.witness.thrown.has(error.message))
			this.witness.report(culprit, { kind: "failed-prompt", error });
	}

	selectModel(id: string): Promise<void> {
		return this.session.setModel({ ...this.scriptedModel, id });
	}

	/** Waits for the screen, and for the turns and dialogs that a step has set off. */
	async settle(): Promise<void> {
		do await (this.isTui ? drawn() : sleep(1));
		while (this.session.isStreaming || this.user.open.length > 0);
	}

	private watch(runner: Runner): void {
		const entries = new Map(this.players(runner));
		runner.extensions = runner.extensions.map((extension) => {
			const path = entries.get(extension);
			return path ? this.instruments.withWatchedHandlers(extension, path) : extension;
		});
		this.instruments.watchRefusals(runner);
	}
}

/** An extension can start sessions of its own. */
function isOurs(runner: Runner | undefined): boolean {
	return !!runner?.extensions.some(({ tools }) => tools.has(OWN_TOOL));
}
