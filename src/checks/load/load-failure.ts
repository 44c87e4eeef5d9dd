// An extension that pi's loader could not load, and what in its source explains it.
import { CODES, type Code } from "../../model/codes/index.ts";
import { type Examined, type Failure, hasLoaded, isFileSpecifier } from "../../model/extension.ts";
import { type Fault, isError, startOf } from "../../model/finding.ts";
import { shorten } from "../../util/text.ts";
import { type Charged, locateRegistration, type SetUp } from "../input.ts";
import { isAtSameLine, isNamedAsMissing } from "./same-cause.ts";
import { ownPlaceIn } from "./stack.ts";

const KINDS: Record<Failure["kind"], [Code, lead: string, advice: string]> = {
	threw: ["load-failed", "pi stops at start-up:", "Correct the error, or switch the extension off with `pi config`."],
	exited: [
		"load-exited",
		"pi ends without a word at start-up.",
		"Throw an error or return instead of ending the process.",
	],
	"out-of-memory": [
		"load-exited",
		"It runs out of memory while loading.",
		"Look for a loop or a large read in the code that runs while it loads.",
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
		const hasFailed = !!extension.loads?.some(({ failure }) => failure);
		// pi's own error says better why the source makes no sense.
		const isEcho = ({ code }: Fault): boolean => hasFailed && code === "source-not-analysed";
		const unexplained = new Set(extension.sources.flatMap(({ faults }) => faults).filter((fault) => !isEcho(fault)));
		const suspects = [...unexplained].filter(isError);
		for (const { path, failure } of extension.loads ?? []) {
			if (!failure) continue;
			const seen = describe(extension, path, failure);
			// pi's error on a line says more than that line's mismatch with a type.
			for (const fault of unexplained)
				if (CODES[fault.code].isGeneral && isAtSameLine(fault, seen)) unexplained.delete(fault);
			const cause = suspects.find((fault) => explains(fault, failure, seen));
			if (cause) {
				unexplained.delete(cause);
				const { code, evidence } = seen;
				yield [extension, { ...cause, code, evidence, message: `${cause.message} ${seen.message}` }];
			} else yield [extension, extension.failsAnyway ? { ...seen, severity: "warning" } : seen];
		}
		for (const fault of [...unexplained, ...missingFiles(extension)])
			yield [extension, heldAgainstLoad(extension, fault)];
	}
}

function heldAgainstLoad(extension: Examined, fault: Fault): Fault {
	// What also runs for a command or an event may have been left out of the load by a setting.
	const isDisproved = fault.throwsAtLoad && isError(fault) && !fault.affects && hasLoaded(extension);
	return isDisproved
		? { ...fault, severity: "warning", message: `${fault.message} Yet the extension loads here.` }
		: fault;
}

/** Without a load to say so, a file that is not there is known from the source alone. */
function missingFiles({ loads, sources }: Examined): Fault[] {
	return (loads ? [] : sources.flatMap(({ unresolved }) => unresolved))
		.filter(({ isStatic }) => isStatic)
		.map(({ specifier, location }) => ({
			code: "missing-module",
			severity: "error",
			evidence: "static",
			symbol: specifier,
			location,
			message: `${specifier} cannot be found.`,
			advice: adviceForMissing(specifier),
		}));
}

function adviceForMissing(specifier: string): string {
	return isFileSpecifier(specifier)
		? "Restore the file, or correct the path."
		: "Install it: run `npm install` in the extension's folder, or reinstall the package.";
}

/** The patterns here match what pi and Node say. */
function describe(extension: Examined, path: string, failure: Failure): Fault {
	const { kind, message: raw, stack = "" } = failure;
	const [code, lead, advice] = KINDS[kind];
	const message = `${lead} ${shorten(gistOf(failure), 600)}`;
	const fault: Fault = { code, severity: "error", evidence: "observed", message, advice };
	if (kind === "provider") {
		const symbol = extension.loads
			?.flatMap((load) => load.registrations)
			.find((name) => name.startsWith("provider:") && raw.includes(name.slice("provider:".length)));
		return { ...fault, symbol, location: locateRegistration(extension, symbol ?? "provider:") };
	}
	if (/valid factory function/.test(raw)) {
		return {
			...fault,
			location: startOf(path),
			message: `${lead} the file has no default export that is a function.`,
			advice: "Add `export default function (pi) { … }`. A helper file belongs in a subfolder without an index file.",
		};
	}
	const notFound = /Cannot find (?:module|package) '([^']+)'/.exec(raw)?.[1];
	const missing = extension.sources
		.flatMap(({ unresolved }) => unresolved)
		.find(({ specifier }) => notFound && specifier.startsWith(notFound));
	const symbol = missing?.specifier ?? notFound;
	return {
		...fault,
		location: missing?.location ?? ownPlaceIn(`${raw}\n${stack}`, extension) ?? startOf(path),
		...(symbol && { symbol, advice: adviceForMissing(symbol) }),
	};
}

function gistOf({ message }: Failure): string {
	return message
		.replace(/^Failed to load extension: /, "")
		.replace(/\nRequire stack:[\s\S]*|\n\s*\S.*:\d+:\d+$/, "")
		.trim();
}

function explains(fault: Fault, failure: Failure, seen: Fault): boolean {
	const { code, symbol = "" } = fault;
	if (failure.kind !== "threw") return false;
	// An unbundled pi rewrites the start of a specifier before it fails to find it.
	if (code === "missing-module")
		return !!seen.symbol?.endsWith(symbol.split("/").slice(2).join("/") || symbol) || gistOf(failure).includes(symbol);
	return isAtSameLine(fault, seen) || isNamedAsMissing(fault, failure.message);
}
