// A contract whose extension pi does not load, and an extension that has no contract.
import { namesPackage } from "../../model/contracted-package.ts";
import {
	type BoundContract,
	type Examined,
	enabledPaths,
	failureModeOf,
	idsOf,
	locateInContract,
} from "../../model/extension.ts";
import { type Fault, startOf } from "../../model/finding.ts";
import { count, shellWord } from "../../util/text.ts";
import { type Charged, type SetUp, syncCommand } from "../input.ts";

type Absence = Pick<Fault, "code" | "severity" | "message" | "advice">;

export function* entry({ extensions, existingPaths, missingPackages }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const { contract } = extension;
		if (!contract) yield [extension, uncontracted(extension)];
		// pi installs a listed package as it starts, and the watch then sees whether that worked.
		else if (enabledPaths(extension).length === 0 && !missingPackages.some((source) => namesPackage(contract, source)))
			yield [
				extension,
				{
					...absenceOf(extension, contract, existingPaths.includes(extension.path)),
					evidence: "observed",
					symbol: contract.entry ?? contract.package,
					location: locateInContract(contract, contract.entry ? "entry" : "package"),
				},
			];
	}
	const launched = extensions.filter(({ entries }) => entries.some(({ byLauncher }) => byLauncher));
	if (launched.length > 0) yield [undefined, launcherLoaded(launched)];
}

function uncontracted(extension: Examined): Fault {
	return {
		code: "uncontracted",
		severity: "note",
		evidence: "static",
		location: startOf(extension.path),
		message: `${extension.id} has no contract.`,
		advice: `Run ${syncCommand(extension)} to write one.`,
	};
}

const MAKE_IT_LOAD =
	"move it into the extensions folder, list it under `extensions` in pi's settings, or take it out of the folder's ignore files.";

function absenceOf(
	extension: Examined,
	{ entry, package: source = "", registry }: BoundContract,
	exists: boolean,
): Absence {
	const isCore = failureModeOf(extension) === "fatal";
	const retire = `If it is gone for good, run ${syncCommand(extension, "--prune")}.`;
	// Switching off or removing an optional extension is the user's right.
	if (extension.entries.length > 0)
		return {
			code: "entry-disabled",
			severity: isCore ? "error" : "warning",
			message: `pi's settings switch ${entry ?? source} off.`,
			advice: "Switch it on with `pi config`, or remove its contract.",
		};
	if (!entry)
		return {
			code: "entry-missing",
			severity: isCore ? "error" : "note",
			message: `${source} is not in pi's settings, or has no extension.`,
			advice: `Run \`pi install ${registry.owner === "project" ? "-l " : ""}${shellWord(source)}\`. ${retire}`,
		};
	if (exists)
		return {
			code: "entry-disabled",
			severity: "error",
			message: `${entry} exists, but pi does not load it.`,
			advice: `Pass it with -e, ${MAKE_IT_LOAD}`,
		};
	return {
		code: "entry-missing",
		severity: "error",
		message: `${entry} does not exist.`,
		advice: `Restore it or correct the path. ${retire}`,
	};
}

function launcherLoaded(launched: Examined[]): Fault {
	return {
		code: "launcher-loaded",
		severity: "warning",
		evidence: "observed",
		location: locateInContract(launched[0]?.contract as BoundContract, "entry"),
		message: `Plain pi does not load ${count(launched.length, "contracted extension")}: ${idsOf(launched)}. The check assumes that a launcher does.`,
		advice: `For each that no launcher loads, ${MAKE_IT_LOAD}`,
	};
}
