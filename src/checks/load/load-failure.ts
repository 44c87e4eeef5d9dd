// An extension that pi's loader could not load, and what in its source explains it.
import type { Code } from "../../model/codes/index.ts";
import type { Examined, Failure } from "../../model/extension.ts";
import { type Fault, isError, startOf } from "../../model/finding.ts";
import { escapeRegExp, shorten } from "../../util/text.ts";
import { type Charged, locateRegistration, type SetUp } from "../input.ts";
import { ownPlaceIn } from "./stack.ts";

const KINDS: Record<Failure["kind"], [Code, lead: string, advice: string]> = {
	threw: ["load-failed", "pi stops at start-up:", "Correct the error, or switch the extension off with `pi config`."],
	exited: [
		"load-exited",
		"pi ends without a word at start-up.",
		"Throw an error or return instead of ending the process.",
	],
	hung: [
		"load-hung",
		"pi never starts.",
		"Move slow work into a session_start handler. If it only needs more time, raise --timeout.",
	],
	crashed: [
		"load-crashed",
		"An error that nothing catches takes pi down:",
		"Catch the error, and start such work in a session_start handler.",
	],
	provider: ["invalid-provider", "pi rejects its provider and stops:", "Correct the provider's configuration."],
};

export function* loadFailure({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const faults = extension.sources.flatMap((source) => source.faults);
		const failed =
			extension.loads?.flatMap(({ path, failure }) => (failure ? [describe(extension, path, failure)] : [])) ?? [];
		const causes = failed.map((failure) => faults.find((fault) => isError(fault) && explains(fault, failure)));
		for (const [index, failure] of failed.entries()) {
			const cause = causes[index];
			const merged = cause
				? { ...cause, code: failure.code, evidence: failure.evidence, message: `${cause.message} ${failure.message}` }
				: failure;
			// The installed pi fails on it too under the same conditions, so those are the likely cause.
			yield [extension, extension.failsAnyway && !cause ? { ...merged, severity: "warning" } : merged];
		}
		for (const fault of faults) if (!causes.includes(fault)) yield [extension, fault];
		// Without a load to say so, a file or package that is not there is known from the source alone.
		for (const { specifier, location, isStatic } of extension.loads
			? []
			: extension.sources.flatMap(({ unresolved }) => unresolved)) {
			if (isStatic)
				yield [
					extension,
					{
						code: "missing-module",
						severity: "error",
						evidence: "static",
						symbol: specifier,
						location,
						message: `${specifier} cannot be found.`,
						advice: adviceForMissing(specifier),
					},
				];
		}
	}
}

function adviceForMissing(specifier: string): string {
	return specifier.startsWith(".")
		? "Restore the file, or correct the path."
		: "Install it: run `npm install` in the extension's folder, or reinstall the package.";
}

function describe(extension: Examined, path: string, { kind, message: raw, stack = "" }: Failure): Fault {
	const [code, lead, advice] = KINDS[kind];
	const message = shorten(
		raw
			.replace(/^Failed to load extension: /, "")
			.replace(/\nRequire stack:[\s\S]*|\n\s*\S.*:\d+:\d+$/, "")
			.trim(),
		600,
	);
	const fault: Fault = { code, severity: "error", evidence: "observed", message: `${lead} ${message}`, advice };
	if (kind === "provider") {
		const symbol = extension.loads
			?.flatMap((load) => load.registrations)
			.find((name) => name.startsWith("provider:") && raw.includes(name.slice("provider:".length)));
		return { ...fault, symbol, location: locateRegistration(extension, symbol ?? "provider:") };
	}
	if (kind === "exited" && /\bof memory\b/.test(raw)) {
		const advice = "Look for a loop or a large read in the code that runs while it loads.";
		return { ...fault, location: startOf(path), message: `It runs out of memory while loading. ${message}`, advice };
	}
	if (/valid factory function/.test(raw)) {
		return {
			...fault,
			location: startOf(path),
			message: `${lead} the file has no default export that is a function.`,
			advice: "Add `export default function (pi) { … }`. A helper file belongs in a subfolder without an index file.",
		};
	}
	const symbol = /Cannot find (?:module|package) '([^']+)'/.exec(raw)?.[1];
	const missing = extension.sources
		.flatMap(({ unresolved }) => unresolved)
		.find(({ specifier }) => symbol && specifier.startsWith(symbol));
	if (missing)
		return {
			...fault,
			symbol: missing.specifier,
			location: missing.location,
			advice: adviceForMissing(missing.specifier),
		};
	return {
		...fault,
		location: ownPlaceIn(`${raw}\n${stack}`, extension) ?? startOf(path),
		...(symbol && { symbol, advice: adviceForMissing(symbol) }),
	};
}

function explains({ code, symbol = "", location, thrownAt }: Fault, failure: Fault): boolean {
	if (failure.code !== "load-failed") return false;
	// An unbundled pi rewrites the start of a specifier before it fails to find it.
	if (code === "missing-module")
		return (
			!!failure.symbol?.endsWith(symbol.split("/").slice(2).join("/") || symbol) || failure.message.includes(symbol)
		);
	const place = thrownAt ?? location;
	const isSameLine =
		place?.file === failure.location?.file && place?.line === failure.location?.line && place?.line !== 1;
	return isSameLine || new RegExp(`\\b${escapeRegExp(symbol)}\\)? is not a`).test(failure.message);
}
