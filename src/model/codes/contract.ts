// The codes of what the contracts show. docs/findings/contract.md has a section for each.
import type { Traits } from "./traits.ts";

export const CONTRACT_CODES = {
	"entry-missing": { title: "Contracted extension not found", leavesOut: "always" },
	"entry-disabled": { title: "Contracted extension that pi does not load", leavesOut: "always" },
	"launcher-loaded": { title: "Contracted extensions that only a launcher loads" },
	"out-of-range": { title: "pi outside the declared range", leavesOut: "as-error" },
	"capability-missing": { title: "Declared capability not registered", isContractDrift: true },
	"capability-undeclared": { title: "Registration missing from the contract" },
	"package-drift": { title: "Installed package that differs from its contract", isContractDrift: true },
	"capability-declared-twice": { title: "Capability declared twice" },
	"requirement-unmet": { title: "Requirement not met", isContractDrift: true, leavesOut: "as-error" },
	"requirement-cycle": { title: "Requirements form a cycle" },
	"uses-missing": { title: "Declared API that this pi lacks", isContractDrift: true },
	"unused-ignore": { title: "Ignore that matches nothing" },
	uncontracted: { title: "Extension without a contract" },
} satisfies Record<string, Traits>;
