// `run [-- pi arguments]`: check, then become pi. Nothing of ours goes to standard output.
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import type { Launch, Refusal } from "../commands/gate/launch.ts";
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
		ask: canAsk ? async (question) => (await import("./ask.ts")).ask(question) : undefined,
	});
	if (!plan.start) return refuse(plan);
	say(plan.notice);
	if (plan.afterSuccess) return runAndFinish(plan);
	// After a full check this process holds parsed files and libraries that pi should not inherit.
	const isLight = plan.remembered || !plan.extensions;
	await become(plan, { inThisProcess: isLight && !plan.env.NODE_OPTIONS });
}

function say(line: string | undefined): void {
	if (line) writeSync(2, `${NAME}: ${line}\n`);
}

async function runAndFinish({ command, args, env, afterSuccess }: Launch): Promise<void> {
	const { default: spawn } = await import("cross-spawn");
	const { status, signal, error } = spawn.sync(command, args, { stdio: "inherit", env: { ...process.env, ...env } });
	if (error) say(`Could not start ${command}: ${error.message}`);
	if (signal) process.kill(process.pid, signal);
	process.exitCode = status ?? 2;
	if (status === 0) say(await afterSuccess?.());
}

async function refuse({ message, advice, report, subcommand }: Refusal): Promise<void> {
	const [{ Terminal }, { showFindings }, { paragraphs }] = await Promise.all([
		import("../report/terminal.ts"),
		import("../report/findings.ts"),
		import("../report/text.ts"),
	]);
	const terminal = new Terminal(process.stderr);
	const canFix = report?.findings.some(({ fixable }) => fixable) ? ` \`${NAME} fix\` can help.` : "";
	process.stderr.write(
		paragraphs([
			`${terminal.paint("red", `✖ ${subcommand ? `pi ${subcommand} was not run` : "pi was not started"}.`)}\n${terminal.wrap(message, "  ")}`,
			...(report ? showFindings(terminal, report, report.findings) : []),
			subcommand
				? terminal.wrap(advice)
				: `${terminal.wrap(advice + canFix)}\nTo start pi anyway: ${NAME} run --no-check`,
		]),
	);
	process.exitCode = report ? 1 : 2;
}
