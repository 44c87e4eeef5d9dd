// The packages that a `pi install` or `pi update` would bring in, fetched and put in their places.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import type { Outcome } from "../../engine/verdict.ts";
import { expandHome } from "../../inputs/host/trust.ts";
import { fetchWhole } from "../../inputs/published/fetch.ts";
import { type Release, releaseNamed } from "../../inputs/published/releases.ts";
import { sourceOf } from "../../inputs/settings.ts";
import { packageIdentity, type Scope } from "../../model/extension.ts";
import type { Host } from "../../model/host.ts";
import { type PackageSource, parseSource } from "../../model/package-source.ts";
import { oneLine } from "../../util/text.ts";
import { type ManagedPackage, managedPackages } from "./packages.ts";
import type { PiCommand } from "./pi-command.ts";
import { UpgradeRecord } from "./record.ts";
import { showRelease } from "./release-search.ts";
import { type Lister, type StandIn, withLister } from "./stand-ins.ts";

export interface Incoming extends StandIn {
	/** Absent for a local folder. */
	package?: ManagedPackage;
}

export async function incomingPackages(before: Outcome, to: Host, command: PiCommand): Promise<Incoming[]> {
	const { facts } = before;
	const { cwd, agentDir, options } = facts.setting;
	const installed = await managedPackages(facts, new UpgradeRecord(agentDir));
	const packages = installed.filter(({ held }) => held !== "copy");
	const { installs, isLocal } = command;
	const scope: Scope = isLocal ? "project" : "user";
	const fetchInto = async (list: Lister, managed: ManagedPackage, release: Release): Promise<Incoming> => {
		options.onProgress?.(`Checking ${oneLine(managed.name)} ${showRelease(release.name)}…`);
		const whole = await fetchWhole(release);
		const listed = await list(whole.folder, managed.entry, managed.scope);
		const entries = listed.filter(({ path }) => path !== whole.folder);
		return {
			...whole,
			entries,
			replaces: managed.root || undefined,
			package: { ...managed, root: whole.folder, id: release.id },
		};
	};

	return withLister(before, to, async (list) => {
		const incoming: Incoming[] = [];
		if (installs === undefined) {
			for (const [managed, release] of await updatesAmong(packages, command, cwd))
				incoming.push(await fetchInto(list, managed, release));
			return incoming;
		}
		const origin = parseSource(installs);
		if (origin?.kind === "tarball") return [];
		if (!origin) return fromFolder(before, list, resolve(cwd, expandHome(installs)), scope);
		const same = packages.find(({ written }) => packageIdentity(written) === packageIdentity(installs));
		const name = origin.kind === "npm" ? origin.name : origin.repository;
		const managed = {
			name,
			root: "",
			file: "",
			scope,
			entry: installs,
			...same,
			origin,
			written: installs,
			held: undefined,
		};
		return [await fetchInto(list, managed, await releaseNamed(origin, cwd))];
	});
}

async function fromFolder({ facts }: Outcome, list: Lister, folder: string, scope: Scope): Promise<Incoming[]> {
	if (!existsSync(folder)) return [];
	const known = facts.discovery.entries.map(({ path }) => path);
	const entries = (await list(folder, folder, scope)).filter(({ path }) => !known.includes(path));
	return entries.length > 0 ? [{ folder, lacksScripts: false, entries }] : [];
}

/** pi leaves a pinned version alone, and never moves a package from npm back. */
async function updatesAmong(
	packages: ManagedPackage[],
	{ updatesPackages }: PiCommand,
	cwd: string,
): Promise<[ManagedPackage, Release][]> {
	const isMeant = ({ written }: ManagedPackage): boolean =>
		updatesPackages === true || (!!updatesPackages && packageIdentity(updatesPackages) === packageIdentity(written));
	const found = packages.filter(isMeant).map(async (managed): Promise<[ManagedPackage, Release][]> => {
		const release = await releaseNamed(parseSource(sourceOf(managed.entry)) as PackageSource, cwd);
		const { id } = managed;
		const moves = release.source.kind === "npm" && valid(id) ? gt(release.id, id as string) : release.id !== id;
		return moves ? [[managed, release]] : [];
	});
	return (await Promise.all(found)).flat();
}
