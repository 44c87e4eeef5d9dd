// Tells an extension from the other scripts in a repository, by its text. Nothing is parsed: there may be thousands.
import type { Disk } from "../../platform/disk.ts";
import { resolveImport } from "../sources/resolve.ts";

const DEFAULT_EXPORT = /\bexport\s*(?:default\b|\{[^}]*\bdefault\s*[,}])|\b(?:module\.exports|exports\.default)\s*=/;
const DEFAULT_FUNCTION = /\bexport\s+default\s+(?:async\s*)?(?:function\b|\()/;
const SIGNS_OF_PI = [
	/["']@[\w-]+\/pi-(?:coding-agent|ai|tui|agent-core)["'/]/,
	/\bpi\.on\(|\.on\(\s*["'`](?:session|agent|before_agent|turn|tool)_/,
	/\(\s*_?pi\s*[:)]/,
	/\.register(?:Shortcut|Flag|MessageRenderer)\(|\bpi\.register[A-Z]/,
];
const IMPORT = /\bfrom\s*["']([^"']+)["']/g;

/** A test, or a tool's settings such as vitest.config.ts. */
export function isTooling(file: string): boolean {
	return /\.(config|test|spec|bench|stories|setup|workspace)\.[jt]s$/.test(file);
}

/** It has a default export, and it speaks to pi or imports a file that does. */
export function looksLikeExtension(disk: Disk, file: string): boolean {
	const text = textOf(disk, file);
	if (!DEFAULT_EXPORT.test(text)) return false;
	const importsSuchAFile = (): boolean =>
		[...text.matchAll(IMPORT)].some(([, specifier = ""]) => {
			const imported = resolveImport(disk, specifier, file);
			return typeof imported === "object" && speaksToPi(disk, imported.file);
		});
	return speaksToPi(disk, file) || importsSuchAFile();
}

export function speaksToPi(disk: Disk, file: string): boolean {
	const text = textOf(disk, file);
	return SIGNS_OF_PI.some((sign) => sign.test(text));
}

export function exportsAFunction(disk: Disk, file: string): boolean {
	return DEFAULT_FUNCTION.test(textOf(disk, file));
}

function textOf(disk: Disk, file: string): string {
	try {
		return isTooling(file) ? "" : disk.text(file);
	} catch {
		return "";
	}
}
