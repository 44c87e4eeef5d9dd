// Code that relies on how another release of pi behaves. The rules are in behaviour/.
import gte from "semver/functions/gte.js";
import { Exposure } from "../../analysis/recovery.ts";
import type { Fault } from "../../model/finding.ts";
import { INTERFACE_RULES } from "./behaviour/interface.ts";
import { PROVIDER_RULES } from "./behaviour/providers.ts";
import type { Rule } from "./behaviour/rule.ts";
import { SESSION_RULES } from "./behaviour/sessions.ts";
import { TOOL_RULES } from "./behaviour/tools.ts";
import type { SourceInput } from "./input.ts";

export const RULES: Rule[] = [...TOOL_RULES, ...PROVIDER_RULES, ...SESSION_RULES, ...INTERFACE_RULES];

export function* changedBehaviour({ usage, target }: SourceInput): Iterable<Fault> {
	for (const rule of RULES.filter(({ version, onOlderPi }) => gte(target.version, version) !== !!onOlderPi)) {
		for (const { node, becomes, edits, ...hit } of rule.match(usage)) {
			const { symbol, severity } = { ...rule, ...hit };
			// A note is not worth the search for its callers.
			if (severity === "note" ? usage.conditions.isInSkippedBranch(node) : !usage.reach.runs(node)) continue;
			const isCaught = severity === "error" && usage.reach.exposureOf(node) < Exposure.Surfaces;
			const [before, after] = becomes ? [node.text, JSON.stringify(becomes)] : (rule.snippet ?? []);
			const entry = target.changelog.find(({ version, text }) => version === rule.version && text.includes(symbol));
			yield {
				code: "changed-behaviour",
				severity: isCaught ? "warning" : severity,
				evidence: "static",
				use: "runtime-call",
				symbol,
				location: node.location,
				message: rule.onOlderPi ? rule.message : `${rule.message} (Since pi ${rule.version}.)`,
				advice: rule.advice,
				...(rule.onOlderPi
					? { addedIn: rule.version }
					: { change: { kind: "changed", version: rule.version, replacement: becomes, entry: entry?.text } }),
				snippet: before && after ? { before, after } : undefined,
				migration: edits && { edits, worksFrom: rule.worksFrom ?? rule.version },
			};
		}
	}
}
