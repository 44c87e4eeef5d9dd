// The codes of what the contracts show. docs/findings/contract.md has a section for each.
import type { Traits } from "./traits.ts";

export const CONTRACT_CODES = {
	"entry-missing": { title: "Contracted extension not found", leavesOut: "as-error" },
	"entry-disabled": { title: "Contracted extension that pi does not load", leavesOut: "always" },
	"out-of-range": { title: "pi outside the declared range", leavesOut: "as-error" },
	"capability-missing": { title: "Declared capability not registered", isContractDrift: true, leavesOut: "as-error" },
	"capability-undeclared": { title: "Registration missing from the contract" },
	"capability-declared-twice": { title: "Capability declared twice" },
	"requirement-unmet": { title: "Requirement not met", isContractDrift: true, leavesOut: "as-error" },
	"requirement-cycle": { title: "Requirements form a cycle" },
	"uses-missing": { title: "Declared API that this pi lacks", isContractDrift: true },
	"unused-ignore": { title: "Ignore that matches nothing" },
	uncontracted: { title: "Extension without a contract" },
} satisfies Record<string, Traits>;
