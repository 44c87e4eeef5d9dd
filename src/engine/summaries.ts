// Keeps one summary for each entry, by the content of its files. The parser is loaded only when one has to be made.
import type { Analysis } from "../analysis/summarise.ts";
import { Reading } from "../checks/source/reading.ts";
import { shippedHistory } from "../inputs/surface/target.ts";
import { LimitExceeded } from "../model/errors.ts";
import type { Summary } from "../model/summary.ts";
import type { Past } from "../pi/past.ts";
import { CacheEntry, digest } from "../platform/cache.ts";
import type { Workspace } from "../platform/cached.ts";
import { Disk } from "../platform/disk.ts";
import { remember } from "../util/lists.ts";

interface Kept {
	summary: Summary;
	/** Of the text of each of the summary's files. */
	digests: string[];
}

type Stamped = Kept & { stamps: Disk["stamps"] };

interface Reader extends Workspace {
	/** Stands for the command that is asking. */
	run?: object;
	/** Settles once nothing more urgent needs this thread. */
	whenFree?: Promise<unknown>;
}

/** The summaries that this process has made or read, so that one command never makes one twice. */
const recent = new WeakMap<object, Map<string, Stamped>>();

/**
 * Asks `question` of an entry's summary on each of `pasts`. A string says why the source cannot be analysed.
 * `disk` is told of all that the summary rests on. `texts` stand in for the files at those paths.
 */
export async function readOn<T>(
	{ disk, useCache, run = disk, whenFree }: Reader,
	path: string,
	pasts: Past[],
	question: (reading: Reading) => T,
	texts?: Map<string, string>,
): Promise<T[] | string> {
	try {
		const entry = new CacheEntry<Kept>(["summary", path], useCache && !texts);
		const ofRun = remember(recent, texts ?? run, () => new Map());
		const kept = ofRun.get(path) ?? unchanged(entry, disk);
		const own = new Disk();
		const analyse = async (): Promise<Analysis> =>
			(await import("./analyse.ts")).analyse(own, path, shippedHistory(), texts, whenFree);
		let analysis = kept ? undefined : await analyse();
		for (let summary = kept?.summary ?? (analysis as Analysis).summary; ; summary = analysis.summary) {
			const readings = pasts.map((past) => new Reading(summary, past));
			const answers = readings.map(question);
			const shallow = readings.flatMap((reading) => [...reading.shallow]);
			if (shallow.length === 0) {
				const result = !analysis
					? kept
					: useCache
						? keep(entry, summary, own)
						: { summary, digests: [], stamps: own.stamps };
				ofRun.set(path, result);
				disk.adopt(result.stamps);
				return answers;
			}
			analysis ??= await analyse();
			analysis.deepen(shallow);
		}
	} catch (error) {
		disk.watch(path);
		return reasonFor(error);
	}
}

function unchanged(entry: CacheEntry<Kept>, disk: Disk): Stamped | undefined {
	const { value, stamps = {} } = entry.read() ?? {};
	const isSame = value?.summary.files.every((file, index) => digest(disk.text(file)) === value.digests[index]);
	return value && isSame
		? {
				...value,
				stamps: { ...stamps, ...Object.fromEntries(value.summary.files.map((file) => [file, disk.watch(file)])) },
			}
		: undefined;
}

function keep(entry: CacheEntry<Kept>, summary: Summary, disk: Disk): Stamped {
	const stamps = { ...disk.stamps };
	const value = { summary, digests: summary.files.map((file) => digest(disk.text(file))) };
	// A file that was only touched, or installed again, keeps its summary.
	disk.ignoreContents(/\.[cm]?[jt]sx?$/);
	entry.write({ value, stamps: disk.stamps });
	return { ...value, stamps };
}

function reasonFor(error: unknown): string {
	if (error instanceof LimitExceeded) return error.message;
	if (error instanceof RangeError) return "Its code is nested too deeply to analyse.";
	return error instanceof Error && "syscall" in error
		? `Its source cannot be read: ${error.message}`
		: `The analysis crashed on it, which is a bug in the doctor: ${error}`;
}
