// A view of the file system that notes all it was asked, so that a result can be reused until one answer changes.
import { readdirSync, realpathSync } from "node:fs";
import { remember } from "../util/lists.ts";
import { readText } from "./files.ts";
import { PLACE, type Stamps, stampOf } from "./stamps.ts";

export class Disk {
	readonly stamps: Stamps = {};
	private readonly realPaths = new Map<string, string>();

	watch(path: string): string {
		this.stamps[path] ??= stampOf(path);
		return this.stamps[path];
	}

	/** Takes over the stamps of a result that this one builds on. */
	adopt(stamps: Stamps): void {
		for (const [path, stamp] of Object.entries(stamps)) this.stamps[path] ??= stamp;
	}

	/** For a result that depends on where these files are, and not on what they hold. */
	ignoreContents(files: RegExp): void {
		for (const [path, stamp] of Object.entries(this.stamps)) {
			if (!files.test(path) || !stamp.startsWith("file") || stampOf(path) !== stamp) continue;
			delete this.stamps[path];
			this.watch(path + PLACE);
		}
	}

	isFile(path: string): boolean {
		return this.watch(path).startsWith("file");
	}

	isFolder(path: string): boolean {
		return this.watch(path).startsWith("folder");
	}

	exists(path: string): boolean {
		return this.isFile(path) || this.isFolder(path);
	}

	size(file: string): number {
		return Number(this.watch(file).split(" ")[2]);
	}

	/** The sorted names in a folder, or none where it cannot be read. */
	list(folder: string): string[] {
		return this.watch(`${folder}/`).startsWith("names") ? readdirSync(folder).sort() : [];
	}

	text(file: string): string {
		this.watch(file);
		return readText(file);
	}

	/** The object in a JSON file, or undefined where there is none. */
	json<T extends object>(file: string): T | undefined {
		if (!this.isFile(file)) return undefined;
		try {
			const value: unknown = JSON.parse(readText(file));
			return value && typeof value === "object" ? (value as T) : undefined;
		} catch {
			return undefined;
		}
	}

	/** The path without symbolic links, or as given where nothing is there. */
	real(path: string): string {
		return this.exists(path) ? remember(this.realPaths, path, () => realpathSync.native(path)) : path;
	}
}
