// Accepts one finding: writes an `ignore` for it, and the contract if there is none.
import type { CheckOptions } from "../engine/options.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { registryFile } from "../engine/registries.ts";
import { resolveSetting } from "../engine/setting.ts";
import type { Outcome } from "../engine/verdict.ts";
import { editRegistry } from "../inputs/registry/edit.ts";
import type { Ignore } from "../model/contract.ts";
import { CannotCheck } from "../model/errors.ts";
import type { Examined } from "../model/extension.ts";
import { type Finding, stopsPi } from "../model/finding.ts";
import { isInside, relativePath } from "../platform/files.ts";
import { NAME } from "../platform/self.ts";
import { draftFor, OUTSIDE, refusePackageSources, registryFor } from "./sync/first-contract.ts";
import { Updater } from "./sync/updater.ts";

export interface Accepted {
	/** Relative to the working folder. */
	registry: string;
	extension: string;
	ignore: Ignore;
	changes: string[];
}

export async function accept(fingerprint: string, reason: string, options: CheckOptions): Promise<Accepted> {
	refusePackageSources(options.paths);
	const outcome = await outcomeOf(await resolveSetting(options));
	const { facts } = outcome;
	if (facts.obstacle) throw new CannotCheck(facts.obstacle.message, facts.obstacle.advice);
	const { finding, extension } = acceptable(outcome, fingerprint);
	const ignore = { code: finding.code, symbol: finding.symbol, reason };
	const changes: string[] = [];
	// An author's registry is replaced by the package's next update.
	const contract = extension.contract?.registry.owner === "package" ? undefined : extension.contract;
	const file = contract?.registry.file ?? registryOf(outcome, extension);
	if (contract) editRegistry(file, (registry) => registry.addIgnore(contract.index, ignore));
	else {
		const source = extension.package?.source;
		const group = source ? facts.extensions.filter((other) => other.package?.source === source) : [extension];
		const draft = await draftFor(facts, group, file);
		if (!draft) throw new CannotCheck(`${extension.id}: ${OUTSIDE}.`, "List it in your own settings instead.");
		editRegistry(file, (registry) => {
			const id = new Updater(facts, registry, { changes, stale: [], leftAlone: [] }, () => false).add(draft);
			registry.addIgnore(registry.ids.indexOf(id), ignore);
		});
	}
	changes.push(
		`${extension.id}: ignores ${finding.symbol ? `${finding.code} ${finding.symbol}` : `each ${finding.code}`}`,
	);
	return { registry: relativePath(facts.setting.cwd, file), extension: extension.id, ignore, changes };
}

function acceptable({ report, facts }: Outcome, fingerprint: string): { finding: Finding; extension: Examined } {
	const finding = report.findings.find((candidate) => candidate.fingerprint === fingerprint);
	if (!finding)
		throw new CannotCheck(
			`No finding has the fingerprint ${fingerprint}.`,
			`\`${NAME} --verbose\` shows them. Give accept the paths and options of the check that found it.`,
		);
	const extension = facts.extensions.find(({ id }) => id === finding.extension);
	if (stopsPi(finding)) throw new CannotCheck(`${finding.code} stops pi, so it cannot be accepted.`, finding.advice);
	if (!extension)
		throw new CannotCheck(`${finding.code} is about the whole set-up, so no contract can accept it.`, finding.advice);
	return { finding, extension };
}

function registryOf({ facts: { setting, job } }: Outcome, extension: Examined): string {
	if (extension.scope !== "path") return registryFile(setting, extension.scope);
	if (extension.package?.installed)
		throw new CannotCheck(
			`${extension.id} is a copy of a package, and an update would lose its contract.`,
			"Install it with pi, then run accept without a path.",
		);
	const given = job.paths.find((path) => isInside(path, extension.path));
	return registryFor(setting, extension.package?.root ?? given ?? extension.path);
}
