// Picks the command, runs it, and turns a failure into a message and exit code 2.
import { describeFailure } from "../model/errors.ts";
import { claimHeap } from "../platform/heap.ts";
import { IDENTIFYING, ownVersion } from "../platform/self.ts";
import { type Command, type Invocation, parseInvocation } from "./invocation.ts";

const COMMANDS: Record<Command, () => Promise<{ main(invocation: Invocation): Promise<void> }>> = {
	doctor: () => import("./doctor.ts"),
	run: () => import("./run.ts"),
	sync: () => import("./sync.ts"),
	upgrade: () => import("./upgrade.ts"),
	compare: () => import("./compare.ts"),
	range: () => import("./range.ts"),
	fix: () => import("./fix.ts"),
	accept: () => import("./accept.ts"),
	explain: () => import("./explain.ts"),
	cache: () => import("./cache.ts"),
};

export async function dispatch(argv: string[]): Promise<void> {
	// Another doctor is looking for pi, and has found a wrapper around this one.
	if (process.env[IDENTIFYING]) process.exit(2);
	claimHeap();
	let invocation: Invocation | undefined;
	try {
		invocation = await parseInvocation(argv);
		const { flags, command, isExplicit } = invocation;
		if (!flags.help && !flags.version) return await (await COMMANDS[command]()).main(invocation);
		const { print } = await import("./print.ts");
		print(flags.help ? (await import("./help.ts")).help(isExplicit ? command : undefined) : `${ownVersion()}\n`);
	} catch (error) {
		// pi runs in this process after a remembered pass, and its errors are its own.
		if (invocation?.command === "run") throw error;
		const wantsJson = argv[0] !== "run" && (argv.includes("--json") || /--format[= ]json\b/.test(argv.join(" ")));
		await (await import("./output.ts")).outputFailure(
			describeFailure(error),
			invocation?.format ?? (wantsJson ? "json" : "text"),
		);
	}
}
