// Makes a repaired local copy of an installed package, and points pi's settings at it.
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listsSource, replaceSource } from "../../../inputs/settings.ts";
import { Disk } from "../../../platform/disk.ts";
import { isInside } from "../../../platform/files.ts";
import { findPackage, manifestIn } from "../../../platform/packages.ts";
import type { CopyStep, StepKind } from "./step.ts";

/** Written last, so that any later file is someone's edit. */
const NOTE = "REPAIRED-COPY.txt";

export const copyStep: StepKind<CopyStep> = {
	describe: ({ from }) => `${from}, in place of its repaired copy`,
	async apply({ name, file, from, to, original, folder, repaired }, { onProgress }) {
		onProgress?.(`Making a repaired copy of ${name}…`);
		const staging = stagingOf(folder);
		mkdirSync(dirname(folder), { recursive: true });
		copyWithDependencies(new Disk().real(original), staging);
		for (const [path, text] of Object.entries(repaired)) writeFileSync(join(staging, path), text);
		const note = `A copy of ${from}, in which \`pi-contract-doctor upgrade\` repaired these files:\n`;
		writeFileSync(join(staging, NOTE), [note, ...Object.keys(repaired), ""].join("\n"));
		renameSync(staging, folder);
		await replaceSource(file, [from], to);
	},
	isEditedSince: ({ file, from, to }) => !listsSource(file, [from, to]),
	async revert({ file, from, to, folder }) {
		await replaceSource(file, [to], from);
		rmSync(stagingOf(folder), { recursive: true, force: true });
		if (isAsWritten(folder)) rmSync(folder, { recursive: true, force: true });
	},
};

function stagingOf(folder: string): string {
	return `${folder}.partial`;
}

/** The dependencies come from the real install, where their install scripts have run. */
function copyWithDependencies(original: string, copy: string): void {
	const disk = new Disk();
	const copyFolder = (from: string, to: string): void =>
		cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: (path) => path !== join(from, ".git") });
	copyFolder(original, copy);
	const copied = [original];
	const visited = new Set([original]);
	for (const folder of visited) {
		const { dependencies, optionalDependencies, peerDependencies } = manifestIn(disk, folder) ?? {};
		// The package's own peers are pi's, which pi serves.
		const peers = folder === original ? {} : peerDependencies;
		for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peers })) {
			const found = findPackage(disk, folder, name);
			if (!found) continue;
			visited.add(found);
			const place = join(copy, "node_modules", name);
			if (copied.some((other) => isInside(other, found)) || existsSync(place)) continue;
			copyFolder(found, place);
			copied.push(found);
		}
	}
}

function isAsWritten(folder: string): boolean {
	const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
	const written = timeOf(join(folder, NOTE));
	if (!written) return false;
	return readdirSync(folder, { recursive: true, encoding: "utf8" }).every(
		(path) => timeOf(join(folder, path)) <= written,
	);
}
