// Tells the subject of a changelog bullet from its replacement and its context. The words before a name decide its role.
import type { ChangeKind } from "../../model/finding.ts";
import type { ChangelogEntry } from "../../model/surface.ts";
import { unique } from "../../util/lists.ts";

type Role = "subject" | "replacement" | "owner" | "context";
type Described = Pick<ChangelogEntry, "kind" | "subjects" | "replacements">;

/** Tried in order on a clause's prose. */
const KINDS: [RegExp, ChangeKind][] = [
	[
		/^(removed|dropped|deleted)\b|, removing\b|\b(is|are|was|were|been) (now )?(removed|dropped)\b|no longer (exported|available|shimmed)/i,
		"removed",
	],
	[/^deprecated?\b|\b(is|are|was|were|been) (now )?deprecated\b/i, "deprecated"],
	[/^(renamed?|replaced?|moved)\b|\b(is|are|was|were|been) (now )?(renamed|replaced|moved)\b|: renamed\b/i, "renamed"],
];

/** The last cue before a name wins. */
const CUES =
	/\b(instead of|for example|in favou?r of|replaced by|use|using|see|from|with|to|as|in|on|for|of|when|after|because|so|now|no longer|must|like|such as|including)\b|→|->/gi;
const ONLY_JOINS = /^[\s,/]*(and|or)?[\s,]*(the )?$/;

/** `sectionKind` is the kind of a bullet whose own words name none. */
export function readBullet(text: string, sectionKind: ChangeKind): Described[] {
	const changes: Described[] = [];
	for (const [index, clause] of clausesOf(text.replace(/^breaking( changes?)?:?\s*/i, "")).entries()) {
		const prose = clause.replace(/`[^`]*`/g, "X");
		const kind = KINDS.find(([pattern]) => pattern.test(prose))?.[1] ?? (index === 0 ? sectionKind : undefined);
		const { subjects, replacements } = readClause(clause, kind);
		if (kind && subjects.length > 0) changes.push({ kind, subjects, replacements });
		else
			for (const change of changes.slice(-1)) change.replacements = unique([...change.replacements, ...replacements]);
	}
	return changes;
}

function clausesOf(text: string): string[] {
	const clauses = [""];
	for (const piece of text.split(/(`[^`]*`)/)) {
		const [rest = "", ...next] = piece.startsWith("`") ? [piece] : piece.split(/(?<!\b(?:e\.g|i\.e))[.;] /);
		clauses[clauses.length - 1] += rest;
		clauses.push(...next);
	}
	return clauses;
}

function readClause(clause: string, kind: ChangeKind | undefined): Omit<Described, "kind"> {
	const names: Record<Role, string[]> = { subject: [], replacement: [], owner: [], context: [] };
	let role: Role = kind ? "subject" : "context";
	let listOwner: string | undefined;
	for (const [, before = "", code = ""] of clause.matchAll(/([^`]*)`([^`]*)`/g)) {
		const cue = [...before.matchAll(CUES)].at(-1)?.[0].toLowerCase();
		if (cue) role = roleAfter(cue, role, kind, names.subject.length > 0);
		const name = nameIn(code);
		if (!name) continue;
		// In "`Owner.a()`, `b()` and `c()`", all three belong to the owner.
		const inherits = listOwner && ONLY_JOINS.test(before) && /^[a-z]\w*$/.test(name);
		if (!inherits) listOwner = /^([A-Z]\w*)\.\w+$/.exec(name)?.[1];
		names[role].push(inherits ? `${listOwner}.${name}` : name);
	}
	const owners = names.owner.filter((name) => /^[A-Z]\w+$/.test(name));
	const qualify = (name: string): string[] =>
		owners.length > 0 && /^\w+$/.test(name) ? owners.map((owner) => `${owner}.${name}`) : [name];
	return { subjects: unique(names.subject.flatMap(qualify)), replacements: unique(names.replacement) };
}

function roleAfter(cue: string, role: Role, kind: ChangeKind | undefined, hasSubject: boolean): Role {
	if (/^(use|using|in favou?r of|replaced by|→|->)$/.test(cue)) return "replacement";
	if (/^(with|to|as)$/.test(cue))
		return kind === "renamed" || role === "replacement"
			? cue === "with" && role === "replacement"
				? "context"
				: "replacement"
			: "context";
	if (cue === "for example") return role;
	if (cue === "instead of") return kind && kind !== "changed" ? "subject" : "context";
	if (cue === "including" || cue === "such as") return role === "replacement" || kind === undefined ? role : "subject";
	if (cue === "from" && kind === "renamed" && !hasSubject) return "subject";
	return /^(from|on|of)$/.test(cue) && kind !== "changed" ? "owner" : "context";
}

/** The API name in a code span, or nothing for a setting, a path or an expression. `pi.on("x")` is about the event alone. */
function nameIn(code: string): string | undefined {
	const event = /\bon\(\s*["']([\w:-]+)["']/.exec(code)?.[1];
	if (event) return event;
	if (/^@[\w-]+\/[\w./-]+$/.test(code)) return code;
	const name = code.replace(/^(new|await) /, "").replace(/\(.*\)$/, "");
	return /^[A-Za-z_$][\w$]*(\.[\w$]+)*$/.test(name) && !/\.(json|md|ts|js)$/.test(name) ? name : undefined;
}
