// Syntax that the parser does not know. The code around it is still analysed.
import type { Fault } from "../../model/finding.ts";
import type { SourceInput } from "./input.ts";

export function* sourceNotAnalysed({ usage }: SourceInput): Iterable<Fault> {
	for (const { unparsed } of usage.flow.program.files) {
		if (!unparsed) continue;
		yield {
			code: "source-not-analysed",
			severity: "note",
			evidence: "static",
			location: unparsed.location,
			message: "The parser does not know the syntax here, so faults in this part of the file can be missed.",
			advice: "If pi loads the file, the syntax is fine and nothing needs to change.",
		};
	}
}
