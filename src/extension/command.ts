// /check-extensions: check, show the verdicts, have the model judge the findings, and say what was filed.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { CannotCheck, describeFailure } from "../model/errors.ts";
import type { Report } from "../model/report.ts";
import { type Completion, completions, parseRequest, type Request } from "./arguments.ts";
import { briefing, select } from "./briefing.ts";
import { casesOf } from "./cases.ts";
import { listIds, runCheck } from "./doctor.ts";
import { Filing } from "./issues/filing.ts";
import { outcomesMarkdown } from "./issues/outcome.ts";
import { ISSUE_TOOL } from "./issues/tool.ts";
import { isTrusted, type RunningPi } from "./running-pi.ts";
import { Screen } from "./screen.ts";
import { summary } from "./summary.ts";
import { type Ending, Triage } from "./triage.ts";

const NOT_JUDGED = "The findings were not judged";
const ENDINGS: Record<Ending, string> = {
	finished: "",
	cancelled: "The triage was cancelled.",
	failed: "The model failed before it had finished. Run /check-extensions again: nothing is filed twice.",
	"never started": `${NOT_JUDGED}, because pi did not start the model. Check that it answers a plain prompt.`,
	"tool excluded": `${NOT_JUDGED}, because pi's tool options leave out ${ISSUE_TOOL}. Add it to --tools.`,
};

/** One use of the command. */
interface Job {
	request: Request;
	ctx: ExtensionCommandContext;
	screen: Screen;
	cancellation: AbortController;
}

export class CheckExtensions {
	private readonly pi: ExtensionAPI;
	private readonly running: RunningPi;
	private readonly triage: Triage;
	private job: Job | undefined;
	private ids: Promise<string[]> | undefined;

	constructor(pi: ExtensionAPI, running: RunningPi) {
		this.pi = pi;
		this.running = running;
		this.triage = new Triage(pi);
		pi.on("session_shutdown", () => {
			this.job?.screen.close();
			this.job?.cancellation.abort();
			this.triage.restoreTools();
		});
	}

	complete(typed: string): Promise<Completion[] | null> {
		return completions(typed, () => {
			this.ids ??= listIds(this.running, process.cwd());
			return this.ids;
		});
	}

	async run(typed: string, ctx: ExtensionCommandContext): Promise<void> {
		const screen = new Screen(this.pi, ctx);
		try {
			const request = parseRequest(typed);
			if (request.cancel) return this.cancel();
			this.assertReady(ctx);
			this.job = { request, ctx, screen, cancellation: new AbortController() };
			const working = this.work(this.job);
			// The TUI takes no other prompt until a command returns. Without a UI, pi exits when it does.
			if (!ctx.hasUI) await working;
		} catch (error) {
			screen.refuse(describeFailure(error));
		}
	}

	private cancel(): void {
		if (!this.job) throw new CannotCheck("No check is running.", "Start one with /check-extensions.");
		this.job.cancellation.abort();
	}

	private assertReady(ctx: ExtensionCommandContext): void {
		if (this.job)
			throw new CannotCheck("A check is already running.", "Wait for it, or stop it with /check-extensions --cancel.");
		if (!isTrusted(this.pi, ctx, this.running))
			throw new CannotCheck(
				"This project is not trusted, and checking its extensions would run their code.",
				"Trust it with /trust and restart pi, or start pi with --approve.",
			);
	}

	/** Never rejects, because nothing may be waiting for it. */
	private async work(job: Job): Promise<void> {
		const { screen, cancellation } = job;
		try {
			const report = await this.check(job);
			this.ids = undefined;
			await this.judge(job, report);
		} catch (error) {
			const cancelled = { message: "The check was cancelled.", advice: "Nothing was filed." };
			screen.refuse(cancellation.signal.aborted ? cancelled : describeFailure(error));
		} finally {
			screen.close();
			this.job = undefined;
		}
	}

	private async check({ request, ctx, screen, cancellation }: Job): Promise<Report> {
		const { signal } = cancellation;
		const progress = (line: string): void => screen.progress(ctx.hasUI ? `${line} (Esc cancels)` : line);
		const stopListening = ctx.ui.onTerminalInput((key) => {
			// While the model works on something else, Esc is meant for that.
			if (this.running.isKey(key, "escape") && ctx.isIdle()) cancellation.abort();
			return undefined;
		});
		try {
			progress("Checking the extensions…");
			const onErrorLine = (line: string): void => void (signal.aborted || progress(line));
			const report = await runCheck(request, this.running, { cwd: ctx.cwd, signal, onErrorLine });
			if (!ctx.isIdle()) screen.progress("The extensions are checked. Waiting for the model to finish…");
			await ctx.waitForIdle();
			signal.throwIfAborted();
			return report;
		} finally {
			stopListening();
			screen.progress(undefined);
		}
	}

	private async judge({ request, ctx, screen, cancellation }: Job, report: Report): Promise<void> {
		const cases = casesOf(report, ctx.cwd);
		const show = (...parts: string[]): void => screen.show(parts.filter(Boolean).join("\n\n"));
		const findings = summary(report, cases);
		if (cases.length === 0) return show(findings, "There is nothing for the model to judge.");
		if (!ctx.model || !ctx.modelRegistry.hasConfiguredAuth(ctx.model))
			return show(findings, `${NOT_JUDGED}, because no model is set up. Use /login and /model.`);
		const selection = select(cases);
		show(findings, selection.leftOut);

		const piVersion = report.pi?.version ?? "";
		const filing = new Filing({ cases: selection.cases, request, piVersion, running: this.running });
		const message = briefing(selection, piVersion, report.summary.notes);
		const ending = await this.triage.run(message, filing, ctx, cancellation.signal);
		show(ENDINGS[ending], outcomesMarkdown(filing.outcomes));
	}
}
