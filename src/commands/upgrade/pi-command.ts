// Reads what a `pi install` or `pi update` is about to change.
import lt from "semver/functions/lt.js";

/** Before this release a bare `pi update` updated the packages too. */
const UPDATES_ONLY_ITSELF_FROM = "0.79.7";

export interface PiCommand {
	/** The source that is installed. */
	installs?: string;
	isLocal: boolean;
	updatesPi: boolean;
	/** All of the packages, or the one with that source. */
	updatesPackages: boolean | string;
}

const KNOWN = /^(-l|--local|-n?a|--(no-)?approve|--self|--extensions?|--all|--force)$/;

/** The answer to pi's own `--approve` and `--no-approve`. */
export function approvalIn(args: string[]): boolean | undefined {
	const last = args.findLast((word) => /^(-n?a|--(no-)?approve)$/.test(word));
	return last === undefined ? undefined : /^(-a|--approve)$/.test(last);
}

/** Help, `--models`, and what pi itself will refuse. */
export function changesNoCode([verb, ...rest]: string[]): boolean {
	const operands = rest.filter((word) => !word.startsWith("-"));
	const hasOtherOption = rest.some((word) => word.startsWith("-") && !KNOWN.test(word));
	return hasOtherOption || operands.length > 1 || (verb === "install" && operands.length === 0);
}

export function readPiCommand([verb, ...rest]: string[], piVersion: string): PiCommand {
	const has = (...names: string[]): boolean => rest.some((word) => names.includes(word));
	const source = rest.find((word) => !word.startsWith("-"));
	const isLocal = has("-l", "--local");
	if (verb === "install") return { installs: source, isLocal, updatesPi: false, updatesPackages: false };
	const namesPi = has("--self") || source === "self" || source === "pi";
	if (source && !namesPi) return { isLocal, updatesPi: false, updatesPackages: source };
	const isBare = !namesPi && !has("--extensions", "--all");
	return {
		isLocal,
		updatesPi: namesPi || isBare || has("--all"),
		updatesPackages: has("--extensions", "--all") || (isBare && lt(piVersion, UPDATES_ONLY_ITSELF_FROM)),
	};
}
