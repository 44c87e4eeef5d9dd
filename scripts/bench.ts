// Times whole processes side by side, and prints medians, ratios and peak memory.
// Arguments: a pattern that picks sets (light, heavy, single, unseen, releases, scaling, commands), and the number of rounds.
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { dirname, join } from "node:path";
import type { Report } from "../src/model/report.ts";
import { ownFile } from "../src/platform/self.ts";
import { GROWING } from "./generated.ts";
import { DOCTOR, hostOf, PI_START, packageFolder, runIn, scratchFolder, tscCommand, withoutNetwork } from "./peers.ts";

const workloads = JSON.parse(readFileSync(new URL("workloads.json", import.meta.url), "utf8"));
const picked = new RegExp(process.argv[2] ?? "");
const ROUNDS = Number(process.argv[3] ?? 5);

const [host, olderHost] = [await hostOf(workloads.pi), await hostOf("0.87.1")];
const foldersOf = (set: string): string[] =>
	picked.test(set) || (set === "heavy" && picked.test("releases"))
		? Object.entries<string>(workloads[set].packages).map(([name, version]) => packageFolder(name, version))
		: [];
const [heavy, unseen] = [foldersOf("heavy"), foldersOf("unseen")];
await withoutNetwork();

interface Job {
	command: string[];
	before?: () => unknown;
}

interface Figures {
	ms: number;
	megabytes: number;
}

/** A project with a home and a cache of its own. */
class Project {
	readonly folder = scratchFolder();
	private readonly home = scratchFolder();

	write(file: string, text: string): this {
		mkdirSync(dirname(join(this.folder, file)), { recursive: true });
		writeFileSync(join(this.folder, file), text);
		return this;
	}

	run(command: string[], env?: NodeJS.ProcessEnv) {
		return runIn(this.home, this.folder, command, env);
	}

	/** The jobs take turns, so that a change in the machine's load falls on all alike. The first round only warms the caches. */
	async measure<Name extends string>(jobs: Record<Name, Job>): Promise<Record<Name, Figures>> {
		const times = new Map<string, number[]>();
		for (let round = 0; round <= ROUNDS; round++) {
			for (const [name, { command, before }] of Object.entries<Job>(jobs)) {
				await before?.();
				const { ms, status, stderr } = await this.run(command);
				if (status === null || (status > 1 && name !== "tsc")) throw new Error(`${name} failed: ${stderr}`);
				times.set(name, round === 0 ? [] : [...(times.get(name) ?? []), ms]);
			}
		}
		const figures: [string, Figures][] = [];
		for (const [name, job] of Object.entries<Job>(jobs)) {
			const sorted = times.get(name)?.sort((a, b) => a - b) ?? [];
			figures.push([name, { ms: sorted[sorted.length >> 1] ?? 0, megabytes: await this.peakMemory(job) }]);
		}
		return Object.fromEntries(figures) as Record<Name, Figures>;
	}

	/** The peak resident size of the process itself, without its children, in a run of its own. */
	private async peakMemory({ command, before }: Job): Promise<number> {
		await before?.();
		const watch =
			'exec 3>&1; "$@" >/dev/null 2>&1 & while peak=$(grep VmHWM /proc/$!/status 2>/dev/null); do last=$peak; done; echo "$last"';
		return Number(/\d+/.exec((await this.run(["sh", "-c", watch, "sh", ...command])).stdout)?.[0]) / 1024;
	}
}

const doctor = (...args: string[]): Job => ({ command: [process.execPath, DOCTOR, ...args] });
const checking = (...args: string[]): Job => doctor(...args, "--approve", "--pi", host.path);
const piStart = (...args: string[]): Job => ({ command: [...host.command, "--approve", ...args] });
const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

function print(title: string, figures: Record<string, Figures>, ratios: Record<string, string> = {}): void {
	console.log(`\n### ${title}\n\n| Path | Median | Peak memory | Ratio |\n|---|---|---|---|`);
	for (const [name, { ms, megabytes }] of Object.entries(figures))
		console.log(`| ${name} | ${Math.round(ms)} ms | ${Math.round(megabytes)} MB | ${ratios[name] ?? ""} |`);
}

async function compareWithPeers(title: string, project: Project): Promise<void> {
	const { extensions }: Report = JSON.parse((await project.run(checking("--static", "--json").command)).stdout);
	const entries = extensions.map(({ entry }) => join(project.folder, entry));
	const figures = await project.measure({
		node: { command: [process.execPath, "-e", ""] },
		"pi start": piStart(...PI_START),
		tsc: { command: tscCommand(host, entries, true) },
		doctor: checking(),
		"--no-cache": checking("--no-cache"),
		run: { command: [...checking("run").command, "--", ...PI_START] },
		"--static": checking("--static"),
	});
	const [pi, node, both] = [figures["pi start"].ms, figures.node.ms, figures["pi start"].ms + figures.tsc.ms];
	const full = ({ ms, megabytes }: Figures): string =>
		`${times(ms / pi)} pi; ${times(both / ms)} faster than tsc + pi; ${times(megabytes / figures.tsc.megabytes)} tsc's memory`;
	print(`${title} (${entries.length} extensions)`, figures, {
		doctor: full(figures.doctor),
		"--no-cache": full(figures["--no-cache"]),
		run: `${times(figures.run.ms / pi)} pi`,
		"--static": `${times(figures["--static"].ms / node)} node`,
	});
}

/** What one summary for each extension saves where only the pi differs. */
async function acrossReleases(project: Project): Promise<void> {
	const onOlderPiOnly = async (): Promise<void> => {
		await project.run(doctor("cache", "--clear").command);
		await project.run(doctor("--static", "--approve", "--pi", olderHost.path).command);
	};
	const figures = await project.measure({
		"--static --no-cache": checking("--static", "--no-cache"),
		"--static, after a pi upgrade": { ...checking("--static"), before: onOlderPiOnly },
		"range --static --no-cache": checking("range", "--static", "--no-cache"),
	});
	const first = figures["--static --no-cache"].ms;
	const ratios = Object.entries(figures).map(([name, { ms }]) => [name, `${times(ms / first)} a first check`]);
	print("Other releases, on heavy", figures, Object.fromEntries(ratios));
}

function withExamples(isWanted: (name: string) => boolean): Project {
	const project = new Project();
	const examples = join(host.path, "examples/extensions");
	for (const name of readdirSync(examples).filter(isWanted))
		cpSync(join(examples, name), join(project.folder, ".pi/extensions", name), { recursive: true });
	return project;
}

const light = (): Project => withExamples((name) => !workloads.light.examplesExcept.includes(name));
const withPackages = (packages: string[]): Project =>
	new Project().write(".pi/settings.json", JSON.stringify({ packages }));

async function scaling(): Promise<void> {
	const figures: Record<string, Figures> = {};
	for (const [name, sources] of Object.entries(GROWING)) {
		const project = new Project();
		for (const [index, source] of sources().entries()) project.write(`extensions/e${index}.js`, source);
		Object.assign(figures, await project.measure({ [name]: checking("extensions", "--static", "--no-cache") }));
	}
	print("Growth: doctor --static --no-cache on generated extensions", figures);
}

async function commands(): Promise<void> {
	const project = light();
	const entry = ownFile(".pi/extensions/check-extensions.ts");
	const broken = light();
	for (let index = 0; index < 10; index++)
		broken.write(
			`.pi/extensions/broken-${index}.ts`,
			`export default () => { ${index % 2 ? "process.exit(0)" : 'throw new Error("a")'} };`,
		);
	const figures = await project.measure({
		node: { command: [process.execPath, "-e", ""] },
		"--help": doctor("--help"),
		"explain missing-member": doctor("explain", "missing-member"),
		"explain getApiKey": doctor("explain", "getApiKey"),
		"pi start": piStart(...PI_START),
		doctor: checking(),
		sync: checking("sync"),
		fix: checking("fix"),
		"compare 0.87.1": checking("compare", olderHost.path),
		"range --static": checking("range", "--static"),
		"range --static --no-cache": checking("range", "--static", "--no-cache"),
		"pi -p /check-extensions hello": piStart("--no-session", "-e", entry, "-p", "/check-extensions hello"),
	});
	const toNode = (name: "--help" | "explain missing-member" | "explain getApiKey"): [string, string] => [
		name,
		`${times(figures[name].ms / figures.node.ms)} node`,
	];
	const edited = ".pi/extensions/todo.ts";
	const before = (): void => appendFileSync(join(project.folder, edited), "\n");
	const afterEdit = await project.measure({
		"--static after editing todo.ts": { ...checking("--static"), before },
		"--static on todo.ts alone, edited": { ...checking(edited, "--static"), before },
	});
	const all = {
		...figures,
		...afterEdit,
		...(await broken.measure({ "doctor, with 10 broken extensions added": checking() })),
	};
	print(
		"Other commands, on light",
		all,
		Object.fromEntries([toNode("--help"), toNode("explain missing-member"), toNode("explain getApiKey")]),
	);
}

console.log(
	`pi ${host.version}, Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, median of ${ROUNDS}`,
);
if (picked.test("light")) await compareWithPeers("light", light());
if (picked.test("heavy")) await compareWithPeers("heavy", withPackages(heavy));
if (picked.test("single"))
	await compareWithPeers(
		"single",
		withExamples((name) => name === "todo.ts"),
	);
if (picked.test("unseen")) await compareWithPeers("unseen", withPackages(unseen));
if (picked.test("releases")) await acrossReleases(withPackages(heavy));
if (picked.test("scaling")) await scaling();
if (picked.test("commands")) await commands();
