// An API that a contract's `uses` names and this pi lacks.

import { locateInContract } from "../../model/extension.ts";
import { own } from "../../model/surface.ts";
import { lastName } from "../../util/text.ts";
import { type Charged, type SetUp, syncCommand } from "../input.ts";

export function* uses({ extensions, missingUses }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const { contract, sources } = extension;
		// The list describes the release that was installed then. Its source speaks for this one.
		if (extension.package?.installed || (contract?.package && sources.length === 0)) continue;
		for (const [index, symbol] of (contract?.uses ?? []).entries()) {
			const missing = own(missingUses, symbol);
			// The line of code that uses it says more.
			const isFoundInSource = sources.some(({ faults }) =>
				faults.some((fault) => fault.severity === "error" && fault.symbol === lastName(symbol)),
			);
			if (!contract || !missing || isFoundInSource) continue;
			const advice = missing.addedIn
				? `Upgrade pi to ${missing.addedIn} or later.`
				: `Once the code no longer needs it, run ${syncCommand(extension, "--prune")}.`;
			yield [
				extension,
				{
					...missing,
					code: "uses-missing",
					severity: "error",
					evidence: "static",
					symbol,
					location: locateInContract(contract, "uses", index),
					advice,
				},
			];
		}
	}
}
