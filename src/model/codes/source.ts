// The codes of what the source shows. docs/findings/source.md has a section for each.
import type { Traits } from "./traits.ts";

export const SOURCE_CODES = {
	"missing-module": { title: "Module that this pi does not serve", isAboutCode: true, namesAbsence: true },
	"missing-export": { title: "Export that this pi lacks", isAboutCode: true, namesAbsence: true },
	"missing-member": { title: "Method or property that this pi lacks", isAboutCode: true, namesAbsence: true },
	"never-matches": { title: "Comparison with a value that pi never has", isAboutCode: true },
	"missing-event": { title: "Event that this pi never emits", isAboutCode: true, namesAbsence: true },
	"ignored-option": { title: "Option that this pi does not read", isAboutCode: true, namesAbsence: true },
	"deprecated-api": { title: "Deprecated API", isAboutCode: true, isDated: true, stillWorks: true },
	"changed-api": { title: "API named in a breaking change", isDated: true, isOnePerRelease: true },
	"changed-behaviour": {
		title: "Code written for another behaviour",
		isAboutCode: true,
		isDated: true,
		isOnePerRelease: true,
	},
	"wrong-argument": { title: "Argument of the wrong kind", isAboutCode: true, isGeneral: true },
	"wrong-result": { title: "Result of the wrong kind", isAboutCode: true, isGeneral: true },
	"lost-write": { title: "Write that pi refuses or never sees", isAboutCode: true, isGeneral: true },
	"unbound-method": { title: "Method called without its object", isAboutCode: true },
	"missing-model": { title: "Model that this pi does not list", isAboutCode: true, isGeneral: true },
	"message-while-busy": { title: "Message sent while the agent is busy", isAboutCode: true },
	"command-as-text": { title: "Command that is sent as plain text", isAboutCode: true },
	"unread-flag": { title: "Flag whose value never arrives", isAboutCode: true },
	"needs-terminal": { title: "Screen that exists only in a terminal", isAboutCode: true },
	"pi-files": { title: "Reliance on pi's own files", isAboutCode: true },
	"fixed-agent-folder": { title: "Hard-coded agent folder", isAboutCode: true },
	"stale-context": { title: "Context used after its session ended", isAboutCode: true },
	"type-error": { title: "Type error against pi's API" },
	"unsupported-by-host": { title: "Feature lost on another host" },
	"source-not-analysed": { title: "Source that could not be analysed" },
} satisfies Record<string, Traits>;
