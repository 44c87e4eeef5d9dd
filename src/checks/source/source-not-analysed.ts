// Source that the analysis could not follow, so that its silence there means nothing.
import type { Fault } from "../../model/finding.ts";
import type { Gap } from "../../model/summary.ts";
import type { Reading } from "./reading.ts";

const WORDS: Record<Gap["kind"], Pick<Fault, "message" | "advice">> = {
	syntax: {
		message: "The parser cannot get past the syntax here, so faults in this file can be missed.",
		advice: "Correct the syntax. If pi loads the file, nothing needs to change.",
	},
	factory: {
		message: "No default export that is a function was found, so faults in what it does with pi can be missed.",
		advice: "Export the function itself as the default.",
	},
};

export function* sourceNotAnalysed(reading: Reading): Iterable<Fault> {
	for (const { site, kind } of reading.summary.gaps)
		yield {
			code: "source-not-analysed",
			severity: "warning",
			evidence: "static",
			location: reading.locationOf(site),
			...WORDS[kind],
		};
}
