// The one line that the gate prints where pi starts although something is wrong.
import { extensionsWith, faultsOf, type Outcome } from "../../engine/verdict.ts";
import { type Examined, failureModeOf, idsOf } from "../../model/extension.ts";
import { type Fault, isError, leavesOut } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import { NAME } from "../../platform/self.ts";
import { unique } from "../../util/lists.ts";
import { oneLine } from "../../util/text.ts";

export function noticeOf(outcome: Outcome, leftOut: Examined[], skipsProject: boolean): string | undefined {
	const named = (extension: Examined, test: (fault: Fault) => boolean): string => {
		const codes = faultsOf(outcome.faults, extension).flatMap((fault) => (test(fault) ? [fault.code] : []));
		return `${extension.id} (${unique(codes).join(", ")})`;
	};
	const faulty = extensionsWith(outcome, isError).filter((extension) => !leftOut.includes(extension));
	const atRisk = extensionsWith(outcome, isRisk).filter((extension) => failureModeOf(extension) === "fatal");
	const parts = [
		leftOut.length > 0 && `Started without ${leftOut.map((extension) => named(extension, leavesOut)).join(", ")}.`,
		skipsProject && "This project's extensions are not loaded, because it is not trusted yet.",
		faulty.length > 0 && `${idsOf(faulty)} ${faulty.length > 1 ? "have" : "has"} errors on this pi.`,
		...atRisk.map((extension) => `The core extension ${named(extension, isRisk)} may not work in full.`),
	].filter(Boolean);
	return parts.length > 0 ? oneLine(`${parts.join(" ")} Run ${NAME} for details.`) : undefined;
}
