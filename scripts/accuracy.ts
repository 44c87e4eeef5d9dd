// Scores the doctor, pi's own start-up and tsc on the model-labelled cases in corpus.json. An argument picks cases by a pattern.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { entriesAt } from "../src/inputs/discovery/conventions.ts";
import type { Report } from "../src/model/report.ts";
import { Disk } from "../src/platform/disk.ts";
import { escapeRegExp } from "../src/util/text.ts";
import { DOCTOR, hostOf, PI_START, packageFolder, runIn, scratchFolder, tscCommand, withoutNetwork } from "./peers.ts";

interface Label {
	symbol: string;
	file: string;
	kind: string;
}

interface Case {
	package: string;
	version: string;
	pi: string;
	truth: "broken" | "latent" | "healthy";
	faults?: Label[];
}

/** For a faulty case, `flagged` means that the labelled fault was named. For a healthy one it is a false error. */
interface Result {
	flagged: boolean;
	warned?: boolean;
}

const nameOf = (entry: Case): string => `${entry.package}@${entry.version} on ${entry.pi}`;
const all: Case[] = JSON.parse(readFileSync(new URL("corpus.json", import.meta.url), "utf8"));
const cases = all.filter((entry) => new RegExp(process.argv[2] ?? "").test(nameOf(entry)));
for (const entry of cases) {
	await hostOf(entry.pi);
	packageFolder(entry.package, entry.version);
}
await withoutNetwork();

function names({ symbol, file }: Label, words: string, where: string): boolean {
	return new RegExp(`(?<!\\w)${escapeRegExp(symbol)}(?!\\w)`).test(words) && `/${where}`.endsWith(`/${file}`);
}

async function score(entry: Case): Promise<Record<string, Result>> {
	const [host, folder] = [await hostOf(entry.pi), packageFolder(entry.package, entry.version)];
	const run = (command: string[], cwd = scratchFolder()) => runIn(scratchFolder(), cwd, command);
	const { faults } = entry;

	const { findings }: Report = JSON.parse(
		(await run([process.execPath, DOCTOR, folder, "--pi", host.path, "--json"])).stdout,
	);
	const isCaught = (label: Label): boolean =>
		findings.some(({ severity, symbol, message, location }) => {
			const isEnough =
				severity === "error" || (severity === "warning" && (entry.truth === "latent" || label.kind === "behaviour"));
			return isEnough && names(label, `${symbol} ${message}`, location?.file ?? "");
		});
	const has = (wanted: string): boolean => findings.some(({ severity }) => severity === wanted);

	const stops = (await run([...host.command, ...PI_START, "-ne", "-e", folder])).status !== 0;

	const entries = entriesAt(new Disk(), folder, host.configDir).filter((file) => file.endsWith(".ts"));
	const output = entries.length > 0 ? (await run(tscCommand(host, entries, false), folder)).stdout : "";
	const errors = [...output.matchAll(/^(.+?)\(\d+,\d+\): error (.*(?:\n .*)*)/gm)]
		.map(([, file = "", text = ""]) => ({ file: relative(folder, resolve(folder, file)), text }))
		.filter(({ file }) => !/^\.\.|node_modules\//.test(file));
	const tsc = faults
		? faults.some((label) => errors.some(({ file, text }) => names(label, text, file)))
		: errors.length > 0;

	return {
		"pi-contract-doctor": { flagged: faults ? faults.some(isCaught) : has("error"), warned: has("warning") },
		"pi's start-up": { flagged: stops },
		tsc: { flagged: tsc },
		"pi's start-up and tsc": { flagged: stops || tsc },
	};
}

const results: [Case, Record<string, Result>][] = [];
const queue = [...cases];
const worker = async (): Promise<void> => {
	for (let entry = queue.shift(); entry; entry = queue.shift()) {
		const result = await score(entry);
		const { flagged, warned } = result["pi-contract-doctor"] as Result;
		if (entry.faults ? !flagged : flagged || warned)
			console.log(`${nameOf(entry)}: ${entry.faults ? "missed" : flagged ? "false error" : "warned"}`);
		results.push([entry, result]);
	}
};
await Promise.all([worker(), worker()]);

const [faulty, healthy] = [results.filter(([entry]) => entry.faults), results.filter(([entry]) => !entry.faults)];
console.log(
	`\n| Tool | Faults caught, of ${faulty.length} | False errors, of ${healthy.length} healthy | Healthy with a warning |\n|---|---|---|---|`,
);
for (const [tool, { warned }] of Object.entries(results[0]?.[1] ?? {})) {
	const amount = (group: typeof results, what: keyof Result): number =>
		group.filter(([, result]) => result[tool]?.[what]).length;
	console.log(
		`| ${tool} | ${amount(faulty, "flagged")} | ${amount(healthy, "flagged")} | ${warned === undefined ? "-" : amount(healthy, "warned")} |`,
	);
}
