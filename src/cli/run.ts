// `run [-- pi arguments]`: check, then become pi. Nothing of ours goes to standard output.
import { isatty } from "node:tty";
import type { Refusal } from "../commands/gate/launch.ts";
import { planLaunch } from "../commands/gate/plan.ts";
import { become } from "../platform/become.ts";
import { NAME } from "../platform/self.ts";
import type { Invocation } from "./invocation.ts";

export async function main({ options, flags, piArguments }: Invocation): Promise<void> {
	const hasTerminal = isatty(0) && isatty(1);
	// In RPC mode standard input is the protocol's, even on a terminal.
	const canAsk = isatty(0) && isatty(2) && !piArguments.join(" ").includes("--mode rpc");
	const plan = await planLaunch({
		...options,
		args: piArguments,
		skipBroken: flags["skip-broken"],
		check: !flags["no-check"],
		hasTerminal,
		ask: canAsk ? ask : undefined,
	});
	if (!plan.start) return refuse(plan);
	if (plan.notice) (await import("node:fs")).writeSync(2, `${NAME}: ${plan.notice}\n`);
	// After a full check this process holds parsed files and libraries that pi should not inherit.
	await become(plan, { inThisProcess: plan.remembered || !plan.extensions });
}

async function ask(question: string): Promise<boolean> {
	const [{ createInterface }, { Terminal }] = await Promise.all([
		import("node:readline"),
		import("../report/terminal.ts"),
	]);
	const prompt = createInterface({ input: process.stdin, terminal: false });
	process.stderr.write(`${new Terminal(process.stderr).wrap(`${question} [y/N]`)} `);
	const { value = "" } = await prompt[Symbol.asyncIterator]().next();
	prompt.close();
	return /^y(es)?$/i.test(value.trim());
}

async function refuse({ message, advice, report }: Refusal): Promise<void> {
	const [{ Terminal }, { showFinding }, { paragraphs }] = await Promise.all([
		import("../report/terminal.ts"),
		import("../report/finding.ts"),
		import("../report/text.ts"),
	]);
	const terminal = new Terminal(process.stderr);
	const canFix = report?.findings.some(({ fixable }) => fixable) ? ` \`${NAME} fix\` can help.` : "";
	process.stderr.write(
		paragraphs([
			`${terminal.paint("red", "✖ pi was not started.")}\n${terminal.wrap(message, "  ")}`,
			...(report?.findings.map((finding) => showFinding(terminal, finding)) ?? []),
			`${terminal.wrap(advice + canFix)}\nTo start pi anyway: ${NAME} run --no-check`,
		]),
	);
	process.exitCode = report ? 1 : 2;
}
