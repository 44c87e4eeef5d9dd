// Rebuilds data/history.json from pi's published packages. It installs each release into the cache, about 170 MB apiece.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { parseSection } from "../src/inputs/changelog/parse.ts";
import { splitSections } from "../src/inputs/changelog/sections.ts";
import { hostInFolder } from "../src/inputs/host/describe.ts";
import { downloadPi } from "../src/inputs/host/download.ts";
import { deriveSurface } from "../src/inputs/surface/derive.ts";
import { codeDigest } from "../src/inputs/surface/install.ts";
import { PI_PACKAGE } from "../src/model/host.ts";
import type { History, Surface } from "../src/model/surface.ts";
import { toSpans } from "../src/pi/history.ts";
import { Disk } from "../src/platform/disk.ts";
import { view } from "../src/platform/npm.ts";
import { ownFile } from "../src/platform/self.ts";

const FIRST = "0.50.0";
const OLD_PACKAGE = "@mariozechner/pi-coding-agent";

async function versionsOf(name: string): Promise<string[]> {
	return semver.sort((await view(name)).versions).filter((version) => semver.satisfies(version, `>=${FIRST}`));
}

// The releases that are too old to load only date removals, so the last of each minor is enough.
const old = (await versionsOf(OLD_PACKAGE)).filter(
	(version, index, all) => semver.minor(version) !== semver.minor(all[index + 1] ?? "0.0.0"),
);
const published = [
	...old.map((version) => [version, OLD_PACKAGE]),
	...(await versionsOf(PI_PACKAGE)).map((version) => [version, PI_PACKAGE]),
];

const releases: History["releases"] = [];
const surfaces: Surface[] = [];
const sections = new Map<string, ReturnType<typeof splitSections>[number]>();
const parsedSections = new Set<string>();
for (const [version, name] of published as [string, string][]) {
	const disk = new Disk();
	const host = hostInFolder(disk, await downloadPi(version, console.error, name));
	if (!host) throw new Error(`${name}@${version} is not a pi`);
	console.error(`Reading ${version}`);
	surfaces.push((await deriveSurface(disk, host, {}, [])).surface);
	releases.push({ version, code: codeDigest(disk, host) });
	for (const section of splitSections(readFileSync(join(host.path, "CHANGELOG.md"), "utf8"))) {
		if (semver.lt(section.version, FIRST)) continue;
		// pi sometimes rewords an old section. The newest wording stands for all of them.
		sections.set(section.version, section);
		parsedSections.add(section.digest);
	}
}

const changelog = [...sections.values()].sort((a, b) => semver.compare(a.version, b.version)).flatMap(parseSection);
const history: History = { releases, types: toSpans(surfaces), changelog, parsedSections: [...parsedSections] };
writeFileSync(ownFile("data/history.json"), `${JSON.stringify(history)}\n`);
