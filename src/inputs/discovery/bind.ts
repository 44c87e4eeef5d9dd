// Joins what pi would load with the contracts that cover it.
import { basename, dirname, parse } from "node:path";
import type { Registry } from "../../model/contract.ts";
import type { BoundContract, Entry, Extension, PackageInfo } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import { groupBy } from "../../util/lists.ts";
import { contractPath, covers } from "../registry/place.ts";
import { packageOf } from "./package.ts";

/** The registries in `binding` must be met in full. The others only speak for the entries that are being checked. */
export function bindContracts(disk: Disk, entries: Entry[], registries: Registry[], binding: Registry[]): Extension[] {
	const contracts = registries.flatMap((registry) =>
		registry.contracts.map((contract, index): BoundContract => ({ ...contract, registry, index })),
	);
	const isFor = (contract: BoundContract, entry: Entry): boolean =>
		covers(disk, contract, contract.registry.file, entry);
	// The user's word goes before an author's, the stricter contract before the laxer, and a file's before its folder's.
	const ranked = contracts.toSorted(
		(a, b) =>
			Number(a.registry.owner === "package") - Number(b.registry.owner === "package") ||
			Number(b.failureMode === "fatal") - Number(a.failureMode === "fatal") ||
			(b.entry?.length ?? 0) - (a.entry?.length ?? 0),
	);
	const owned = groupBy(
		entries,
		(entry): BoundContract | Entry => ranked.find((contract) => isFor(contract, entry)) ?? entry,
	);

	const extensions: Extension[] = [];
	for (const [owner, group] of owned) {
		const [first] = group as [Entry];
		const contract = "registry" in owner ? owner : undefined;
		if (!group.some(({ enabled }) => enabled) && !(contract && binding.includes(contract.registry))) continue;
		const info = packageOf(disk, first);
		const path =
			group.length === 1
				? first.path
				: ((contract && contractPath(contract, contract.registry.file)) ?? info?.root ?? first.path);
		const isAlone = !info || entries.filter((other) => other.enabled && isInside(info.root, other.path)).length === 1;
		extensions.push({
			id: contract?.id ?? defaultId(first, info, isAlone),
			path,
			scope: first.scope,
			entries: group,
			package: info,
			contract,
		});
	}
	for (const contract of contracts) {
		const { registry } = contract;
		if (!binding.includes(registry) || entries.some((entry) => isFor(contract, entry))) continue;
		extensions.push({
			id: contract.id,
			path: contractPath(contract, registry.file) ?? registry.file,
			scope: registry.owner === "user" ? "user" : "project",
			entries: [],
			contract,
		});
	}
	return withUniqueIds(extensions);
}

function defaultId({ path, apart }: Entry, info: PackageInfo | undefined, isAlone: boolean): string {
	const { name, dir } = parse(path);
	const short = name === "index" ? basename(/^(src|dist|lib)$/.test(basename(dir)) ? dirname(dir) : dir) : name;
	if (!info) return apart && basename(dir) === "src" ? basename(apart) : short;
	return isAlone
		? info.name
		: `${info.name}/${name === "index" ? relativePath(info.root, dir).replace(/^extensions\//, "") : short}`;
}

function withUniqueIds(extensions: Extension[]): Extension[] {
	const taken = new Set<string>();
	for (const extension of extensions.toSorted((a, b) => Number(!a.contract) - Number(!b.contract))) {
		const { id } = extension;
		for (let number = 2; taken.has(extension.id); number++) extension.id = `${id}-${number}`;
		taken.add(extension.id);
	}
	return extensions;
}
