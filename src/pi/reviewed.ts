// How far pi's releases have been reviewed. What has changed since then is passed on as a warning.
import gt from "semver/functions/gt.js";
import type { Member, Target } from "../model/surface.ts";
import { releaseIndex, spansOf } from "./history.ts";

/** The newest release whose changelog and types have been turned into rules. */
export const REVIEWED_UP_TO = "1.12.0";

export function isPastReview({ version }: Target): boolean {
	return gt(version, REVIEWED_UP_TO);
}

/** How that release declares a member, if it has it. */
export function reviewedForm({ history }: Target, type: string, name: string): Member | undefined {
	const index = releaseIndex(history, REVIEWED_UP_TO);
	const span = spansOf(history, type, name).find(([first, last]) => first <= index && index <= last);
	return span && (span[2] ?? {});
}
