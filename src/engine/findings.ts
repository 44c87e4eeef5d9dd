// Turns faults into findings: portable paths, a fingerprint, the source lines, and a fixed order.

import { basename, dirname } from "node:path";
import type { Charged } from "../checks/input.ts";
import { CODES } from "../model/codes/index.ts";
import type { Examined } from "../model/extension.ts";
import { type Fault, type Finding, type Location, SEVERITIES } from "../model/finding.ts";
import { digest } from "../platform/cache.ts";
import { isInside, readText, relativePath } from "../platform/files.ts";
import { remember, unique } from "../util/lists.ts";
import { excerptAt } from "./excerpt.ts";

const LARGEST_EXCERPTED_FILE = 40 * 2 ** 20;

export function toFindings(
	faults: Charged[],
	extensions: Examined[],
	cwd: string,
	sizeOf: (file: string) => number,
): Finding[] {
	const order = new Map(extensions.map((extension, index) => [extension, index]));
	const positionOf = (extension: Examined | undefined): number => (extension && order.get(extension)) ?? -1;
	// Not by locale, so that the order is the same on every machine.
	const byText = (a = "", b = ""): number => Number(a > b) - Number(a < b);
	const compare = ([ownerOfA, a]: Charged, [ownerOfB, b]: Charged): number =>
		SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
		positionOf(ownerOfA) - positionOf(ownerOfB) ||
		byText(a.location?.file, b.location?.file) ||
		(a.location?.line ?? 0) - (b.location?.line ?? 0) ||
		byText(a.code, b.code) ||
		byText(a.symbol, b.symbol);
	const files = new Map<string, string[]>();
	const linesOf = (file: string): string[] =>
		remember(files, file, () => (sizeOf(file) < LARGEST_EXCERPTED_FILE ? readLines(file) : []));
	const portable = (location: Location | undefined): Location | undefined =>
		location && { ...location, file: relativePath(cwd, location.file) };
	const seen = new Map<string, number>();
	return faults
		.toSorted(compare)
		.map(([extension, { migration, places: _places, owner: _owner, throwsAtLoad: _throwsAtLoad, ...fault }]) => {
			const identity = identityOf(extension, fault);
			const repeat = seen.get(identity) ?? 0;
			seen.set(identity, repeat + 1);
			const { location } = fault;
			const hasPlace = location && fault.severity !== "note" && (location.line > 1 || location.column > 1);
			return {
				...fault,
				extension: extension?.id ?? null,
				affects: extension && CODES[fault.code].failsLoad ? allThatItRegisters(extension) : fault.affects,
				location: portable(location),
				thrownAt: portable(fault.thrownAt),
				fingerprint: digest(`${identity} ${repeat}`).slice(0, 16),
				fixable: !!migration && !extension?.package?.installed,
				excerpt: hasPlace ? excerptAt(linesOf(location.file), location) : undefined,
			};
		});
}

/** One that fails to load has registered nothing, so its source has to tell. */
function allThatItRegisters({ sources }: Examined): string[] {
	return unique(sources.flatMap(({ registrations }) => registrations.map(({ capability }) => capability)));
}

/** Nothing in it depends on a line number, on the machine, or on where the extension is installed. */
function identityOf(extension: Examined | undefined, { code, symbol, location, change }: Fault): string {
	const root = extension && (extension.package?.root ?? dirname(extension.entries[0]?.path ?? extension.path));
	const file =
		location && (root && isInside(root, location.file) ? relativePath(root, location.file) : basename(location.file));
	return JSON.stringify([
		code,
		symbol,
		extension?.package?.name ?? extension?.id,
		file,
		CODES[code].isOnePerRelease ? change?.version : null,
	]);
}

function readLines(file: string): string[] {
	try {
		return readText(file).split(/\r?\n/);
	} catch {
		return [];
	}
}
