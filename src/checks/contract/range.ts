// A pi outside the range that a contract, or a whole registry, declares.
import satisfies from "semver/functions/satisfies.js";
import { locateInContract } from "../../model/extension.ts";
import type { Fault, Location, Severity } from "../../model/finding.ts";
import type { Charged, SetUp } from "../input.ts";

function isInRange(version: string, range: string | undefined): boolean {
	return range === undefined || satisfies(version, range, { includePrerelease: true });
}

export function* range({ host, extensions, registries }: SetUp): Iterable<Charged> {
	const fault = (piRange: string | undefined, whose: string, location: Location, severity: Severity): Fault => ({
		code: "out-of-range",
		severity,
		evidence: "static",
		symbol: piRange,
		location,
		message: `${whose} needs pi ${piRange}, and this is ${host.version}.`,
		advice:
			"Use a pi in that range. If it works on this one, widen piRange: `pi-contract-doctor range --write` does that.",
	});
	for (const registry of registries) {
		if (!isInRange(host.version, registry.piRange))
			yield [
				undefined,
				{
					...fault(registry.piRange, "The registry", registry.locate("piRange"), "error"),
					advice: "Use a pi in that range, or widen piRange.",
				},
			];
	}
	for (const extension of extensions) {
		const { contract } = extension;
		if (!contract) continue;
		const isAuthors = contract.registry.owner === "package";
		const piRange = [contract.piRange, isAuthors ? contract.registry.piRange : undefined].find(
			(declared) => !isInRange(host.version, declared),
		);
		if (piRange)
			yield [
				extension,
				fault(piRange, extension.id, locateInContract(contract, "piRange"), isAuthors ? "warning" : "error"),
			];
	}
}
