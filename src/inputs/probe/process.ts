// The probe's process: started as like pi's own as can be, and ended with nothing left behind.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { pathToFileURL } from "node:url";
import { agentDirVariable, directCommand, type Host, PI_PACKAGE } from "../../model/host.ts";
import { killTree, OWN_GROUP } from "../../platform/cleanup.ts";
import { killDescendants } from "../../platform/descendants.ts";
import { ownFile } from "../../platform/self.ts";
import type { Surroundings } from "./environment.ts";
import { LEAVE_SECONDS, LIFELINE, type Lifeline, type Terminal } from "./protocol.ts";

let started = 0;

export class ProbeProcess {
	readonly child: ChildProcess;
	/** Resolves when nothing of it is left. */
	readonly gone: Promise<void>;
	private readonly lifeline: string;
	private readonly isConfined: boolean;
	private readonly groups: number[] = [];

	constructor(host: Host, surroundings: Surroundings, scratch: string) {
		this.lifeline = join(scratch, `lifeline-${++started}.json`);
		this.isConfined = !!surroundings.confine;
		this.child = start(host, surroundings, scratch, this.lifeline);
		this.gone = new Promise((resolve) => this.child.on("exit", resolve).on("error", resolve)).then(() => this.kill());
	}

	/** A child in a process group of its own would outlive the probe's. The sandbox numbers and ends its own. */
	adopt(pid: number): void {
		if (!this.isConfined) this.groups.push(pid);
	}

	/** Lets the extensions' exit handlers run, since one may hold a lock that pi's own start needs. */
	dismiss(): void {
		// What they do in the sandbox is thrown away.
		if (this.isConfined) this.kill();
		rmSync(this.lifeline, { force: true });
		const lastResort = setTimeout(() => this.kill(), LEAVE_SECONDS * 1000);
		this.gone.then(() => clearTimeout(lastResort));
	}

	kill(): void {
		for (const pid of [this.child.pid, ...this.groups.splice(0)]) killTree(pid);
		// One that shares the terminal leads no group.
		this.child.kill("SIGKILL");
		killDescendants(LIFELINE, this.lifeline);
		this.child.stderr?.destroy();
	}
}

function start(host: Host, surroundings: Surroundings, scratch: string, lifeline: string): ChildProcess {
	const { cwd, env, confine, sharesTerminal } = surroundings;
	const [program, ...script] = directCommand(host);
	const [args, extraEnv] = host.script ? [[ownFile("dist/cli/probe.mjs"), ...script]] : asExtension(host, scratch, env);
	// A group of its own is a session of its own, in which a password prompt cannot open /dev/tty.
	const detached = OWN_GROUP.detached && !(sharesTerminal && hasControllingTerminal());
	const contents: Lifeline = {
		terminal: ownTerminal(),
		doctor: confine ? undefined : process.pid,
		leadsGroup: detached && !confine,
	};
	writeFileSync(lifeline, JSON.stringify(contents));
	return spawn(...(confine?.(program, args) ?? ([program, args] as const)), {
		...OWN_GROUP,
		detached,
		cwd,
		env: { ...env, ...extraEnv, [LIFELINE]: lifeline },
		stdio: ["ignore", "ignore", "pipe", "pipe"],
	});
}

function hasControllingTerminal(): boolean {
	try {
		closeSync(openSync("/dev/tty", "r"));
		return true;
	} catch {
		return false;
	}
}

function ownTerminal(): Terminal | undefined {
	const descriptors = [0, 1, 2].filter(isatty);
	if (descriptors.length === 0) return undefined;
	const { columns = 80, rows = 24 } = isatty(1) ? process.stdout : isatty(2) ? process.stderr : {};
	return { descriptors, columns, rows };
}

/** A binary has no SDK to import. It serves one to an extension, which it runs before it prints its help. */
function asExtension(host: Host, scratch: string, env: NodeJS.ProcessEnv): [string[], NodeJS.ProcessEnv] {
	const variable = agentDirVariable(host);
	const file = join(scratch, "probe.ts");
	const serve = pathToFileURL(ownFile("dist/inputs/probe/child/serve.js")).href;
	// pi itself starts offline in a scratch agent folder, where it finds nothing to install. Extensions see neither.
	const restore = [variable, "PI_OFFLINE", "PI_SKIP_VERSION_CHECK"].map((name) =>
		env[name] ? `process.env.${name} = ${JSON.stringify(env[name])};` : `delete process.env.${name};`,
	);
	writeFileSync(
		file,
		`import * as pi from "${PI_PACKAGE}";
		export default async () => { ${restore.join(" ")} await (await import(${JSON.stringify(serve)})).serve(pi); };`,
	);
	return [["--offline", "-ne", "-e", file, "--help"], { [variable]: scratch }];
}
