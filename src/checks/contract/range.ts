// A pi outside the range that a contract, or a whole registry, declares.
import satisfies from "semver/functions/satisfies.js";
import type { Registry } from "../../model/contract.ts";
import { locateInContract } from "../../model/extension.ts";
import type { Fault, Location } from "../../model/finding.ts";
import { unique } from "../../util/lists.ts";
import type { Charged, SetUp } from "../input.ts";

export function isInRange(version: string, range: string | undefined): boolean {
	return range === undefined || satisfies(version, range, { includePrerelease: true });
}

export function* range({ host, extensions, registries }: SetUp): Iterable<Charged> {
	const isMet = (piRange: string | undefined): boolean => isInRange(host.version, piRange);
	const fault = (piRange: string | undefined, whose: string, location: Location, registry: Registry): Fault => ({
		code: "out-of-range",
		severity: registry.owner === "package" ? "warning" : "error",
		evidence: "static",
		symbol: piRange,
		location,
		message: `${whose} needs pi ${piRange}, and this is ${host.version}.`,
		advice:
			"Use a pi in that range. If it works on this one, widen piRange: `pi-contract-doctor range --write` does that.",
	});
	const contracted = extensions.flatMap((extension) =>
		extension.contract ? { extension, ...extension.contract } : [],
	);
	for (const registry of unique([...registries, ...contracted.map((contract) => contract.registry)])) {
		const own = contracted.filter((contract) => contract.registry === registry);
		const outside = own.filter(({ piRange }) => !isMet(piRange));
		const isAuthors = registry.owner === "package";
		// The range of a registry that merely lies beside a checked path only sums up its contracts.
		const speaksForAll = registries.includes(registry) || isAuthors || outside.length > 1;
		if (speaksForAll && !isMet(registry.piRange)) {
			const [owner, whose] = isAuthors ? [own[0]?.extension, own[0]?.extension.id] : [];
			const whole = fault(registry.piRange, whose ?? "The registry", registry.locate("piRange"), registry);
			yield [owner, { ...whole, advice: "Use a pi in that range, or widen piRange." }];
			continue;
		}
		for (const { extension, ...contract } of outside)
			yield [extension, fault(contract.piRange, extension.id, locateInContract(contract, "piRange"), registry)];
	}
}
