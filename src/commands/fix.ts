// Shows the mechanical repairs, or applies them and keeps those that leave an extension no worse.
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import type { CheckOptions } from "../engine/options.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { isTooOld, resolveSetting } from "../engine/setting.ts";
import type { Outcome } from "../engine/verdict.ts";
import { hostOnPath } from "../inputs/host/locate.ts";
import { CODES } from "../model/codes/index.ts";
import { CannotCheck, messageOf } from "../model/errors.ts";
import type { Examined } from "../model/extension.ts";
import { type Finding, isError } from "../model/finding.ts";
import type { Repair } from "../model/repair.ts";
import type { Report } from "../model/report.ts";
import { atTheLatestOnExit } from "../platform/cleanup.ts";
import { readForEditing, writeAtomically } from "../platform/files.ts";
import { updateContracts } from "./fix/contracts.ts";
import type { Rewrite } from "./fix/draft.ts";
import { planRepairs, type RepairPlan } from "./fix/plan.ts";

export async function fix(options: CheckOptions & { write?: boolean }): Promise<Report> {
	const before = await check(options);
	let extensions = before.facts.extensions.filter((extension) => !extension.package?.installed);
	const undoneBy: Finding[] = [];
	for (;;) {
		const plan = await planRepairs(before, extensions);
		const repair: Repair = { ...plan.repair, undoneBy, outgrows: await outgrownPi(before, plan) };
		if (!options.write || plan.rewrites.size === 0 || before.facts.obstacle)
			return { ...before.report, ok: before.report.ok && undoneBy.length === 0, repair };

		const files = write(plan.rewrites);
		try {
			let after = await check(options);
			const harm = after.report.findings.filter((finding) => isNewHarm(finding, before.report));
			if (harm.length === 0) {
				if (updateContracts(after.facts, repair)) after = await check(options);
				files.keep();
				return { ...after.report, ok: after.report.ok && undoneBy.length === 0, repair: { ...repair, written: true } };
			}
			undoneBy.push(...harm);
			extensions = unharmed(extensions, harm, plan);
		} finally {
			files.restore();
		}
	}
}

/** A pi that is too old to be loaded is known from the history, which is all that the repairs need. */
async function check(options: CheckOptions): Promise<Outcome> {
	const setting = await resolveSetting({ ...options, acceptsOldPi: true });
	if (!isTooOld(setting.host)) return outcomeOf(setting);
	const outcome = await outcomeOf({ ...setting, options: { ...setting.options, static: true } });
	const reason = `pi ${setting.host.version} is too old to be loaded. For the repairs that an upgrade needs, add \`--pi latest\`.`;
	const skipped = outcome.report.skipped.map((gap) => (gap.check === "load" ? { ...gap, reason } : gap));
	return { ...outcome, report: { ...outcome.report, skipped } };
}

async function outgrownPi({ facts: { setting } }: Outcome, { worksFrom }: RepairPlan): Promise<string | undefined> {
	if (!setting.options.pi || worksFrom.size === 0) return undefined;
	const own = valid((setting.installed ?? (await hostOnPath(setting.workspace, setting.cwd)))?.version);
	return own && [...worksFrom.values()].some((needed) => lt(own, needed)) ? own : undefined;
}

/** An error that the rewrite caused. A load that failed before has hidden all that only a load can show. */
function isNewHarm(finding: Finding, before: Report): boolean {
	if (!isError(finding) || CODES[finding.code].isContractDrift) return false;
	const earlier = before.findings.filter((old) => isError(old) && old.extension === finding.extension);
	const wasHidden = finding.evidence === "observed" && earlier.some((old) => CODES[old.code].failsLoad);
	return !wasHidden && !earlier.some((old) => old.fingerprint === finding.fingerprint);
}

/** The extensions to try again with: those that share no rewritten file with a harmed one. None if the cause is unknown. */
function unharmed(extensions: Examined[], harm: Finding[], { rewrites }: RepairPlan): Examined[] {
	const rewrittenIn = ({ sources }: Examined): string[] =>
		sources.flatMap(({ files }) => files).filter((file) => rewrites.has(file));
	const suspects = extensions.filter(({ id }) => harm.some(({ extension }) => extension === id)).flatMap(rewrittenIn);
	if (suspects.length === 0) return [];
	return extensions.filter((extension) => !rewrittenIn(extension).some((file) => suspects.includes(file)));
}

/** Unless they are kept, the files are restored at the latest when the process ends. */
function write(rewrites: Map<string, Rewrite>): { keep(): void; restore(): void } {
	const written = new Map<string, Rewrite>();
	const restore = atTheLatestOnExit(() => {
		// An edit that someone has made since stays.
		for (const [file, { mark, before, after }] of written)
			if (readForEditing(file).text === after) writeAtomically(file, mark + before);
	});
	try {
		for (const [file, rewrite] of rewrites) {
			if (readForEditing(file).text !== rewrite.before)
				throw new CannotCheck(`${file} changed while it was being checked.`, "Nothing was written. Run fix again.");
			writeAtomically(file, rewrite.mark + rewrite.after);
			written.set(file, rewrite);
		}
	} catch (error) {
		restore();
		if (error instanceof CannotCheck) throw error;
		throw new CannotCheck(
			`A repair could not be written: ${messageOf(error)}`,
			"Nothing was changed. Check that you may write there.",
		);
	}
	return { keep: () => written.clear(), restore };
}
