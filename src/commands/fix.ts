// Works out the mechanical migrations, and applies them if the result is no worse.

import { sep } from "node:path";
import { createTwoFilesPatch } from "diff";
import intersects from "semver/ranges/intersects.js";
import { ignoreFor } from "../checks/index.ts";
import type { Facts } from "../engine/facts.ts";
import type { CheckOptions } from "../engine/options.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { resolveSetting } from "../engine/setting.ts";
import { SourceChecker } from "../engine/source-checker.ts";
import type { Outcome } from "../engine/verdict.ts";
import { editRegistry } from "../inputs/registry/edit.ts";
import { CODES } from "../model/codes/index.ts";
import { CannotCheck } from "../model/errors.ts";
import { type Examined, enabledPaths } from "../model/extension.ts";
import { type Edit, type Fault, type Finding, isError } from "../model/finding.ts";
import type { Repair } from "../model/repair.ts";
import type { Report } from "../model/report.ts";
import { atTheLatestOnExit } from "../platform/cleanup.ts";
import { readForEditing, relativePath, writeAtomically } from "../platform/files.ts";
import { groupBy, remember } from "../util/lists.ts";
import { Updater } from "./sync.ts";

/** One migration can bring more code to life, and so reveal another. */
const MOST_ROUNDS = 5;

interface Rewrite {
	mark: string;
	before: string;
	after: string;
}

export async function fix(options: CheckOptions & { write?: boolean }): Promise<Report> {
	const setting = await resolveSetting(options);
	const before = await outcomeOf(setting);
	const { rewrites, repair } = await plan(before);
	if (!options.write || rewrites.size === 0 || before.facts.obstacle) return { ...before.report, repair };

	const restore = write(rewrites);
	try {
		let after = await outcomeOf(await resolveSetting(options));
		const worse = after.report.findings.filter((finding) => isNewHarm(finding, before.report));
		if (worse.length > 0) return { ...before.report, ok: false, repair: { ...repair, undoneBy: worse } };
		if (updateContracts(after.facts, repair)) after = await outcomeOf(await resolveSetting(options));
		rewrites.clear();
		return { ...after.report, repair: { ...repair, written: true } };
	} finally {
		restore();
	}
}

/** An error that the rewrite caused. One that an earlier load failure only hid is not. */
function isNewHarm(finding: Finding, before: Report): boolean {
	const earlier = before.findings.filter((old) => isError(old) && old.extension === finding.extension);
	return (
		isError(finding) &&
		!CODES[finding.code].isContractDrift &&
		!earlier.some((old) => old.fingerprint === finding.fingerprint || CODES[old.code].failsLoad)
	);
}

/** Returns a function that puts back whatever is still in `rewrites`. It also runs if the process is interrupted. */
function write(rewrites: Map<string, Rewrite>): () => void {
	const written: string[] = [];
	const restore = atTheLatestOnExit(() => {
		for (const [file, { mark, before }] of rewrites) if (written.includes(file)) writeAtomically(file, mark + before);
	});
	try {
		for (const [file, { mark, before, after }] of rewrites) {
			if (readForEditing(file).text !== before)
				throw new CannotCheck(`${file} changed while it was being checked.`, "Nothing was written. Run fix again.");
			writeAtomically(file, mark + after);
			written.push(file);
		}
	} catch (error) {
		restore();
		throw error;
	}
	return restore;
}

async function plan({ facts, faults: initial }: Outcome): Promise<{ rewrites: Map<string, Rewrite>; repair: Repair }> {
	const { workspace, cwd } = facts.setting;
	const checker = new SourceChecker(workspace, facts.install);
	const rewrites = new Map<string, Rewrite>();
	const repair: Repair = { diff: "", written: false, migrated: [], heldBack: [], undoneBy: [] };
	const held = new Set<string>();
	let pending = initial.filter(
		([extension, { migration }]) => extension && migration && !extension.package?.installed,
	) as [Examined, Fault][];
	for (let round = 0; round < MOST_ROUNDS && pending.length > 0; round++) {
		const touched = new Set<Examined>();
		for (const [file = "", group] of groupBy(pending, ([, { location }]) => location?.file)) {
			const users = facts.extensions.filter(({ sources }) => sources.some(({ files }) => files.includes(file)));
			const edits: Edit[] = [];
			for (const [extension, { migration, symbol = "", location }] of group) {
				const item = {
					extension: extension.id,
					symbol,
					location: { line: location?.line ?? 1, column: location?.column ?? 1, file: relativePath(cwd, file) },
				};
				const reason = reasonToHoldBack(file, users, migration?.worksFrom ?? "");
				if (reason && !held.has(`${file} ${symbol}`) && held.add(`${file} ${symbol}`))
					repair.heldBack.push({ ...item, reason });
				// An overlapping one waits for the next round.
				if (
					reason ||
					!migration ||
					migration.edits.some((edit) => edits.some((other) => edit.start <= other.end && other.start <= edit.end))
				)
					continue;
				edits.push(...migration.edits);
				repair.migrated.push(item);
			}
			if (edits.length === 0) continue;
			const rewrite = remember(rewrites, file, () => asRewrite(readForEditing(file)));
			rewrite.after = applyEdits(rewrite.after, edits);
			for (const user of users) touched.add(user);
		}
		pending = [];
		const texts = new Map([...rewrites].map(([file, { after }]) => [file, after]));
		for (const extension of touched) {
			for (const path of enabledPaths(extension)) {
				const source = await checker.checkRewritten(path, texts);
				for (const fault of typeof source === "string" ? [] : source.faults)
					if (fault.migration && !ignoreFor(extension, fault)) pending.push([extension, fault]);
			}
		}
	}
	for (const [file, { mark, before, after }] of rewrites) {
		const name = relativePath(cwd, file);
		repair.diff += createTwoFilesPatch(`a/${name}`, `b/${name}`, mark + before, mark + after, undefined, undefined, {
			context: 3,
		}).replace(/^=+\n/, "");
	}
	return { rewrites, repair };
}

function asRewrite({ mark, text }: { mark: string; text: string }): Rewrite {
	return { mark, before: text, after: text };
}

function reasonToHoldBack(file: string, users: Examined[], worksFrom: string): string | undefined {
	if (file.includes(`${sep}node_modules${sep}`) || users.some((user) => user.package?.installed))
		return "The file belongs to an installed package.";
	const ranges = users.flatMap(({ contract }) =>
		contract ? [[contract.piRange, contract.registry.piRange].filter((range) => range !== undefined)] : [],
	);
	const tooWide = ranges.find(
		(declared) => declared.length > 0 && declared.every((range) => intersects(range, `<${worksFrom}`)),
	);
	if (tooWide)
		return `The new code needs pi ${worksFrom}, and the contract's piRange is ${tooWide[0]}. Raise it to >=${worksFrom} first.`;
	try {
		readForEditing(file);
		return undefined;
	} catch {
		return "The file is not UTF-8, so a rewrite would damage it.";
	}
}

export function applyEdits(text: string, edits: Edit[]): string {
	return edits
		.toSorted((a, b) => b.start - a.start || b.end - a.end)
		.reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

/** A contract that lists a migrated event or API follows the code. Returns whether a registry changed. */
function updateContracts(facts: Facts, { migrated }: Repair): boolean {
	const changed = facts.extensions.map((extension) => {
		const { contract, id } = extension;
		const isMigrated = (name: string): boolean =>
			migrated.some((item) => item.extension === id && name.split(/[.:]/).at(-1) === item.symbol);
		if (
			!contract ||
			contract.registry.owner === "package" ||
			![...(contract.provides ?? []), ...(contract.uses ?? [])].some(isMigrated)
		)
			return false;
		return editRegistry(contract.registry.file, (registry) =>
			new Updater(facts, registry, { changes: [], stale: [], leftAlone: [] }, isMigrated).update(extension),
		);
	});
	return changed.includes(true);
}
