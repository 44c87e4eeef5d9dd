// Each kind of step.
import { copyStep } from "./copy.ts";
import { fileStep } from "./file.ts";
import { filterStep } from "./filter.ts";
import { packageStep } from "./package.ts";
import { piStep } from "./pi.ts";
import type { Step, StepKind } from "./step.ts";

const KINDS = { pi: piStep, package: packageStep, copy: copyStep, file: fileStep, filter: filterStep };

export function kindOf(step: Step): StepKind<Step> {
	return KINDS[step.kind];
}
