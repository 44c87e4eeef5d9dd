// A key in an object for pi that this pi does not read.
import type { Handover } from "../../analysis/flow.ts";
import { Fuel } from "../../analysis/graph.ts";
import { assignedTo } from "../../analysis/scopes.ts";
import { entryValue, keyNodeOf, keyOf, type Syntax } from "../../analysis/syntax.ts";
import { assignedNames, entriesOf } from "../../analysis/wiring/objects.ts";
import type { Fault, Migration, Severity } from "../../model/finding.ts";
import { ANY_KEY, memberOf, own } from "../../model/surface.ts";
import type { Story } from "../../pi/past.ts";
import { absenceOf, adviceFor, nearestMember, replace, type SourceInput } from "./input.ts";
import { renamedTo, renameKey } from "./migrations.ts";

export function* ignoredOption(input: SourceInput): Iterable<Fault> {
	const { usage, target, past } = input;
	const handovers = usage
		.handedAs(/./)
		.filter(
			({ value, type }) =>
				value.kind === "object" &&
				!type.endsWith("[]") &&
				!memberOf(target.surface, type, ANY_KEY) &&
				!(`typeof ${type}` in target.surface),
		);
	for (const handover of handovers) {
		const { value, type } = handover;
		for (const entry of [...entriesOf(value), ...assignedLater(input, handover)]) {
			const key = keyOf(entry);
			if (!key || memberOf(target.surface, type, key)) continue;
			const story = past.storyOf(type, key);
			const severity = severityOf(input, handover, entry, story);
			// One object may serve two of pi's functions, or the extension itself.
			const isReadElsewhere = (): boolean =>
				handovers.some((other) => other.value === value && memberOf(target.surface, other.type, key));
			if (!severity || isReadElsewhere() || !usage.reach.runs(entry)) continue;
			const of = /^\w+$/.test(type) ? ` of ${type}` : "";
			yield {
				code: "ignored-option",
				severity,
				evidence: "static",
				use: "runtime-call",
				symbol: key,
				owner: type,
				location: (keyNodeOf(entry) ?? entry).location,
				message: `${absenceOf(`The option ${key}${of}`, story, target)}. pi ignores it.`,
				...adviceFor(input, type, key, story),
				migration: severity === "note" ? undefined : migrate(input, type, entry, story),
			};
		}
	}
}

/** The `options.key = …` that set a key which the type has had on other releases. */
function assignedLater({ usage: { flow }, target }: SourceInput, { value, type }: Handover): Syntax[] {
	const lost = Object.keys(own(target.history.types, type) ?? {}).filter(
		(key) => !memberOf(target.surface, type, key) && assignedNames(flow.program).has(key),
	);
	return lost.flatMap((key) => {
		const field = flow.field(value, key);
		flow.valuesIn(field, Fuel.Data);
		return (
			field.sources?.flatMap(({ node }) => (node?.kind === "member_expression" && assignedTo(node) ? [node] : [])) ?? []
		);
	});
}

function severityOf(input: SourceInput, { slot, type }: Handover, entry: Syntax, story: Story): Severity | undefined {
	const { usage, past } = input;
	const given = (): (string | undefined)[] => [
		...[...slot.values].flatMap(entriesOf).map(keyOf),
		...story.replacements.filter((key) => assignedNames(usage.flow.program).has(key)),
	];
	const isCallback = (): boolean => usage.functionsOf(entryValue(entry)).length > 0;
	if (story.status === "unknown") {
		const meant = (keyOf(entry) ?? "").length > 5 && nearestMember(input, type, keyOf(entry) ?? "");
		return meant && !given().includes(meant) && isCallback() ? "warning" : undefined;
	}
	if (story.member?.internal) return undefined;
	// A setting that is too new is usually a refinement. A callback that never runs is a lost feature.
	if (story.status === "too-new") return story.member?.optional && isCallback() ? "warning" : "note";
	// An object that also has the successor is written for both kinds of pi.
	const isSuccessor = (key = ""): boolean =>
		story.replacements.includes(key) ||
		(!!memberOf(past.target.surface, type, key) && past.addedIn(type, key) === story.version);
	return given().some(isSuccessor) ? "note" : "warning";
}

function migrate(input: SourceInput, type: string, entry: Syntax, story: Story): Migration | undefined {
	const [name = ""] = story.replacements;
	const worksFrom = input.past.addedIn(type, name);
	if (renamedTo(input, type, story)) return { edits: [renameKey(entry, name)], worksFrom };
	const [before, after] = story.successor?.snippet ?? [];
	return after?.startsWith(`${name}: "`) && entry.text === before
		? { edits: [replace(entry, after)], worksFrom }
		: undefined;
}
