// `upgrade [--to <pi>] [--copy <names>] [--without <names>] [--write]`, and `upgrade --undo [--write]`
import { isatty } from "node:tty";
import { applyUpgrade, canApply, type Planned, planUpgrade, replan, reportOn } from "../commands/upgrade/index.ts";
import { undo } from "../commands/upgrade/undo.ts";
import { CannotCheck } from "../model/errors.ts";
import { type Choices, choicesOf, choicesThatWork, type Plan, type Undo } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import { blockerMessage } from "../report/blockers.ts";
import { json } from "../report/json.ts";
import { Terminal } from "../report/terminal.ts";
import { planText, resultText, undoText } from "../report/upgrade-text.ts";
import { withoutSecrets } from "../util/secrets.ts";
import { ask } from "./ask.ts";
import type { Invocation } from "./invocation.ts";
import { output } from "./output.ts";
import { print } from "./print.ts";

export async function main(invocation: Invocation): Promise<void> {
	const { options, flags, format } = invocation;
	const canAsk = format === "text" && isatty(0) && isatty(1) && isatty(2);
	if (flags.undo) return takeBack(invocation, canAsk);
	const names = (list = ""): string[] => list.split(",").flatMap((name) => name.trim() || []);
	// The commands that are advised must work as they stand.
	const repeated = [
		...(flags.pi ? ["--pi", flags.pi] : []),
		...(["approve", "static"] as const).flatMap((name) => (flags[name] ? `--${name}` : [])),
	];
	const show = (report: Report & { plan: Plan }, isFinal: boolean): Promise<void> =>
		output(withMessages(report), format, {
			text: (terminal, shown) =>
				shown.plan?.result ? resultText(terminal, shown) : planText(terminal, shown, { repeated, isFinal }),
		});

	let planned = await planUpgrade(options, { to: flags.to, copy: names(flags.copy), without: names(flags.without) });
	while (canAsk && planned.plan.blockers.length > 0) {
		await show(reportOn(planned), true);
		const choices = await askForWayOut(planned);
		if (!choices) return;
		planned = await replan(planned, choices);
	}
	const goesOn = canApply(planned) && (flags.write || canAsk);
	if (!goesOn) return show(flags.write ? await applyUpgrade(planned) : reportOn(planned), true);
	if (format === "text") await show(reportOn(planned), false);
	const { mendable } = planned.plan;
	if (canAsk && mendable.length > 0 && (await ask(`Use a repaired copy of ${mendable.join(", ")}?`))) {
		const choices = choicesOf(planned.plan);
		planned = await replan(planned, { ...choices, copy: [...choices.copy, ...mendable] });
		await show(reportOn(planned), false);
	}
	if (flags.write || (await ask("Apply this plan?"))) await show(await applyUpgrade(planned), true);
}

function withMessages(report: Report & { plan: Plan }): Report {
	const { plan } = report;
	const blockers = plan.blockers.map((blocker) => ({ ...blocker, message: blockerMessage(report, plan, blocker) }));
	return { ...report, plan: { ...plan, blockers } };
}

/** The least loss is offered first. */
async function askForWayOut({ plan }: Planned): Promise<Choices | undefined> {
	const { blockers, newestWorkingPi } = plan;
	const listed = (some: Plan["blockers"]): string => some.map(({ extension }) => extension).join(", ");
	const [toCopy, toDrop] = [blockers.filter(({ canCopy }) => canCopy), blockers.filter(({ canCopy }) => !canCopy)];
	const here = choicesThatWork(plan);
	const copying = `use a repaired copy of ${listed(toCopy)}`;
	if (here && toDrop.length === 0 && (await ask(`Go to pi ${plan.pi.to}, and ${copying}?`))) return here;
	const isElsewhere = newestWorkingPi && newestWorkingPi !== plan.pi.from;
	if (isElsewhere && (await ask(`Go to pi ${newestWorkingPi} instead?`)))
		return { to: newestWorkingPi, copy: [], without: [] };
	if (!here) return undefined;
	if (toDrop.length > 0) {
		const question = `Go to pi ${plan.pi.to} without ${listed(toDrop)}${toCopy.length > 0 ? `, and ${copying}` : ""}?`;
		return (await ask(question)) ? here : undefined;
	}
	const without = [...plan.switchedOff, ...toCopy.map(({ extension }) => extension)];
	return (await ask(`Go to pi ${plan.pi.to} without ${listed(toCopy)}?`)) ? { ...choicesOf(plan), without } : undefined;
}

async function takeBack({ options, flags, format }: Invocation, canAsk: boolean): Promise<void> {
	if (flags.to || flags.copy || flags.without)
		throw new CannotCheck("--undo takes the last upgrade back as a whole.", "Drop --to, --copy and --without.");
	const show = (result: Undo, isFinal: boolean): void => {
		const ok = result.steps.every(({ state }) => state !== "failed");
		const shown = withoutSecrets(result);
		process.exitCode = ok ? 0 : 1;
		print(
			format === "json"
				? json({ schemaVersion: 1, ok, undo: shown })
				: undoText(new Terminal(process.stdout), shown, isFinal),
		);
	};
	const first = await undo({ ...options, write: flags.write });
	const asks = canAsk && !first.written && first.time !== null;
	show(first, !asks);
	if (asks && (await ask("Take it back?"))) show(await undo({ ...options, write: true }), true);
}
