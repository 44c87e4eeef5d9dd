// A contract whose extension pi does not load, and an extension that has no contract.
import { enabledPaths, failureModeOf, locateInContract } from "../../model/extension.ts";
import { startOf } from "../../model/finding.ts";
import { shellWord } from "../../util/text.ts";
import { type Charged, type SetUp, syncCommand } from "../input.ts";

export function* entry({ extensions, existingPaths }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const { contract, entries, path } = extension;
		if (!contract) {
			const advice = `Run ${syncCommand(extension)} to write one.`;
			yield [
				extension,
				{
					code: "uncontracted",
					severity: "note",
					evidence: "static",
					location: startOf(path),
					message: `${extension.id} has no contract.`,
					advice,
				},
			];
			continue;
		}
		if (enabledPaths(extension).length > 0) continue;
		const symbol = contract.entry ?? contract.package ?? "";
		const common = {
			evidence: "observed",
			symbol,
			location: locateInContract(contract, contract.entry ? "entry" : "package"),
		} as const;
		if (entries.length > 0) {
			// Switching off an optional extension is the user's right.
			const severity = failureModeOf(extension) === "fatal" ? "error" : "warning";
			yield [
				extension,
				{
					...common,
					code: "entry-disabled",
					severity,
					message: `pi's settings switch ${symbol} off.`,
					advice: "Switch it on with `pi config`, or remove its contract.",
				},
			];
		} else if (contract.entry && existingPaths.includes(path)) {
			const advice =
				"Move it into the extensions folder, list it under `extensions` in pi's settings, or take it out of the folder's ignore files.";
			yield [
				extension,
				{
					...common,
					code: "entry-disabled",
					severity: "error",
					message: `${symbol} exists, but pi does not load it.`,
					advice,
				},
			];
		} else {
			const advice = `${contract.entry ? "Restore it or correct the path" : `Run \`pi install ${shellWord(symbol)}\``}. If it is gone for good, run ${syncCommand(extension, "--prune")}.`;
			yield [
				extension,
				{
					...common,
					code: "entry-missing",
					severity: "error",
					message: `${symbol} ${contract.entry ? "does not exist" : "is not installed, or has no extension"}.`,
					advice,
				},
			];
		}
	}
}
