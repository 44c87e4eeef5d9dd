// What an extension's source shows on each of many known releases, without analysing it for each.
import gte from "semver/functions/gte.js";
import { ignoreFor } from "../checks/index.ts";
import { RULES } from "../checks/source/changed-behaviour.ts";
import type { ParsedFiles } from "../inputs/sources/program.ts";
import { shippedInstall, targetOf } from "../inputs/surface/target.ts";
import { type Examined, enabledPaths } from "../model/extension.ts";
import type { Fault } from "../model/finding.ts";
import { type Members, memberOf, own, type Surface, type Target } from "../model/surface.ts";
import { Past } from "../pi/past.ts";
import { cached, type Workspace } from "../platform/cached.ts";
import { remember } from "../util/lists.ts";
import { SourceChecker } from "./source-checker.ts";

const targets = new Map<string, Target>();

/** The errors and warnings on each version. */
export async function faultsAcross(workspace: Workspace, extension: Examined, versions: string[]): Promise<Fault[][]> {
	const parsed: ParsedFiles = new Map();
	const timeline = versions.map((): Fault[] => []);
	for (const path of enabledPaths(extension)) {
		const found = await cached(workspace, ["timeline", path], async (disk) => {
			const faults: Fault[][] = [];
			let previous: { target: Target; asked: Map<string, Set<string>> } | undefined;
			for (const version of versions) {
				const target = remember(targets, version, () => targetOf(shippedInstall(version)));
				if (previous && looksTheSame(previous.target, target, previous.asked)) {
					faults.push((faults.at(-1) ?? []).map((fault) => restated(fault, version)));
					continue;
				}
				const asked = new Map<string, Set<string>>();
				const past = new Past({ ...target, surface: recording(target.surface, asked) });
				const facts = await new SourceChecker(workspace, shippedInstall(version)).readSource(disk, path, parsed, past);
				faults.push(typeof facts === "string" ? [] : facts.faults.filter(({ severity }) => severity !== "note"));
				previous = { target, asked };
			}
			return faults;
		});
		for (const [index, faults] of found.entries())
			timeline[index]?.push(...faults.filter((fault) => !ignoreFor(extension, fault)));
	}
	return timeline;
}

/** A message names the release that it is about. */
function restated(fault: Fault, version: string): Fault {
	return { ...fault, message: fault.message.replace(/(?<=this is |exist in pi |^pi )\d+\.\d+\.\d+/, version) };
}

/** The same surface, noting each member that is looked up. */
function recording(surface: Surface, asked: Map<string, Set<string>>): Surface {
	const recorders = new Map<string, Members>();
	const recorderFor = (type: string): Members => {
		const names = remember(asked, type, () => new Set());
		// Both `members[name]` and `Object.hasOwn` on a proxy go through one of these.
		return new Proxy(surface[type] as Members, {
			get: (members, name) => names.add(String(name)) && Reflect.get(members, name),
			getOwnPropertyDescriptor: (members, name) =>
				names.add(String(name)) && Reflect.getOwnPropertyDescriptor(members, name),
		});
	};
	return new Proxy(surface, {
		get: (_, type: string) => surface[type] && remember(recorders, type, () => recorderFor(type)),
	});
}

/** An analysis gives the same result on two releases that answer all its questions alike and have the same rules. */
function looksTheSame(a: Target, b: Target, asked: Map<string, Set<string>>): boolean {
	if (RULES.some(({ version, severity }) => severity !== "note" && gte(a.version, version) !== gte(b.version, version)))
		return false;
	return [...asked].every(([type, names]) => {
		const isSame = (name: string): boolean =>
			JSON.stringify(memberOf(a.surface, type, name)) === JSON.stringify(memberOf(b.surface, type, name));
		return own(b.surface, type) && [...names].every(isSame);
	});
}
