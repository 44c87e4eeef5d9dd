// Finds what a user means by a folder: one extension, a package, a workspace, dotfiles or a folder of extensions.

import { basename, dirname, join, sep } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import type { Disk } from "../../platform/disk.ts";
import { manifestIn } from "../../platform/packages.ts";
import { isInNodeModules } from "../../util/paths.ts";
import { extensionsIn, filesDeclaredIn, indexIn, isPackage, looseScriptsIn, offeredBy } from "./conventions.ts";
import { isUnbuilt } from "./incomplete.ts";
import { exportsAFunction, isTooling, looksLikeExtension, speaksToPi } from "./recognise.ts";
import { workspaceInstaller } from "./workspace.ts";

const DEEPEST = 6;
const MOST_FOLDERS = 5000;
/** They hold copies, samples or other people's code. */
const PASSED_OVER =
	/^(node_modules|vendor|dist|build|coverage|tests?|__\w+__|e2e|fixtures?|examples?|templates?|docs?|skills|sessions|archived?)$/;

/** An entry file, or a package for pi to resolve. */
export interface Place {
	path: string;
	/** As in `Entry`. */
	apart?: string;
}

export function placesAt(disk: Disk, path: string, configDir: string): Place[] {
	return disk.isFile(path) ? [{ path }] : new Search(disk, path, configDir).places();
}

class Search {
	private readonly disk: Disk;
	private readonly root: string;
	private readonly configDir: string;
	/** By real path, so that links cannot loop. */
	private readonly visited = new Set<string>();

	constructor(disk: Disk, root: string, configDir: string) {
		this.disk = disk;
		this.root = root;
		this.configDir = configDir;
	}

	places(): Place[] {
		const { disk, root } = this;
		const index = isPackage(disk, root) ? undefined : indexIn(disk, root);
		// An index file that is no extension is a fault to report, unless the folder is there for something else.
		if (index && !this.holdsProjects()) return [{ path: index }];
		if (basename(root) === "extensions" && !isPackage(disk, root)) return this.inExtensionsFolder();
		const found = this.search(root, 0, undefined, true);
		return index ? found : [...found, ...this.doubtfulBeside(found)];
	}

	/** pi loads every script in a folder of its own, and fails on one that is no extension. */
	private inExtensionsFolder(): Place[] {
		const { disk, root } = this;
		const loaded = extensionsIn(disk, root).filter((file) => this.isPis(dirname(root)) || !isTooling(file));
		return [...loaded.map((path) => ({ path })), ...this.passedOverByPi(root, 0)];
	}

	/** In the very folder that was named, a script that is only half an extension is probably a broken one. */
	private doubtfulBeside(found: Place[]): Place[] {
		const { disk } = this;
		const scripts = looseScriptsIn(disk, this.root);
		const isFolderOfScripts = found.length === 0 || found.some(({ path }) => scripts.includes(path));
		const isHalf = (file: string): boolean =>
			exportsAFunction(disk, file) || (found.length === 0 && speaksToPi(disk, file));
		return isFolderOfScripts ? scripts.filter(isHalf).map((path) => ({ path })) : [];
	}

	/** A project's config folder, or an agent folder. */
	private isPis(folder: string): boolean {
		return folder.split(sep).slice(-2).includes(this.configDir);
	}

	private holdsProjects(): boolean {
		const { disk, root, configDir } = this;
		const hasConfig = ["extensions", "agent"].some((name) => disk.exists(join(root, configDir, name)));
		return hasConfig || !!workspaceInstaller(disk, root);
	}

	/** `takesLoose` is false below a package that has its extensions elsewhere: the rest is its own helpers. */
	private search(folder: string, depth: number, outer: string | undefined, takesLoose: boolean): Place[] {
		if (depth > DEEPEST || !this.isNew(folder)) return [];
		const { disk } = this;
		const manifest = manifestIn(disk, folder);
		const ownGroup = depth > 0 ? folder : undefined;
		const apart = manifest ? ownGroup : outer;
		const inside = (takes: boolean, passedOver?: string): Place[] =>
			this.foldersIn(folder)
				.filter((inner) => basename(inner) !== passedOver)
				.flatMap((inner) => this.search(inner, depth + 1, apart, takes));

		if (manifest?.pi?.extensions) {
			const own = { path: folder, apart };
			return isUnbuilt(disk, folder) ? [own, ...this.sourcesOf(folder, apart)] : [own];
		}
		if (this.hasExtensionsFolder(folder, depth)) {
			const beside = isInNodeModules(folder)
				? []
				: [...this.passedOverByPi(join(folder, "extensions"), depth), ...inside(false, "extensions")];
			return [{ path: folder, apart: ownGroup }, ...beside];
		}
		if (!takesLoose && !manifest) return inside(false);
		const index = indexIn(disk, folder);
		if (index && looksLikeExtension(disk, index)) return [{ path: index, apart }];
		return [...this.looseIn(folder, apart), ...inside(true)];
	}

	/** Until a package is built, its source is the next best thing. */
	private sourcesOf(folder: string, apart: string | undefined): Place[] {
		const { disk } = this;
		if (offeredBy(disk, folder).length > 0) return [];
		const candidates = ["extensions", "src", "."].map((name) =>
			extensionsIn(disk, join(folder, name)).filter((file) => looksLikeExtension(disk, file)),
		);
		return (candidates.find((files) => files.length > 0) ?? []).map((path) => ({ path, apart }));
	}

	/** Browsers and editors have folders of that name too. */
	private hasExtensionsFolder(folder: string, depth: number): boolean {
		const { disk } = this;
		if (!disk.isFolder(join(folder, "extensions"))) return false;
		return depth === 0 || this.isPis(folder) || offeredBy(disk, folder).some((file) => looksLikeExtension(disk, file));
	}

	/** The packages in an extensions folder that pi finds no entry in. */
	private passedOverByPi(extensions: string, depth: number): Place[] {
		const { disk } = this;
		return this.foldersIn(extensions)
			.filter((inner) => manifestIn(disk, inner) && filesDeclaredIn(disk, inner).length === 0)
			.flatMap((inner) => this.search(inner, depth + 2, undefined, true));
	}

	private looseIn(folder: string, apart: string | undefined): Place[] {
		const scripts = looseScriptsIn(this.disk, folder).filter((file) => looksLikeExtension(this.disk, file));
		return scripts.map((path) => ({ path, apart }));
	}

	private foldersIn(folder: string): string[] {
		const { disk, configDir } = this;
		const isWorthALook = (name: string): boolean =>
			name.startsWith(".") ? [configDir, ".config"].includes(name) : !PASSED_OVER.test(name);
		// A clone inside the folder is someone else's project, and naming the folder is no leave to run it.
		const isOwnFolder = (inner: string): boolean => disk.isFolder(inner) && !disk.exists(join(inner, ".git"));
		return disk
			.list(folder)
			.filter(isWorthALook)
			.map((name) => join(folder, name))
			.filter(isOwnFolder);
	}

	private isNew(folder: string): boolean {
		if (this.visited.size >= MOST_FOLDERS)
			throw new CannotCheck(
				`${this.root} has more than ${MOST_FOLDERS} folders to search for extensions.`,
				"Give the path of the folder that holds them.",
			);
		const real = this.disk.real(folder);
		return !this.visited.has(real) && !!this.visited.add(real);
	}
}
