// Code that matches one of the rules in pi/behaviour, on a release for which that rule holds.
import gte from "semver/functions/gte.js";
import type { Fault, Severity } from "../../model/finding.ts";
import type { Hit } from "../../model/summary.ts";
import { Fate, type Reading } from "./reading.ts";

export function* changedBehaviour(reading: Reading): Iterable<Fault> {
	const { summary, target } = reading;
	for (const hit of summary.hits) {
		const { code = "changed-behaviour", version, onOlderPi, symbol, replacement } = hit;
		const severity = !version || gte(target.version, version) !== !!onOlderPi ? severityOf(reading, hit) : undefined;
		if (!severity) continue;
		const [before, after] = hit.snippet ?? [];
		const entry = target.changelog.find((change) => change.version === version && change.text.includes(symbol));
		const isDated = !!version && !onOlderPi;
		yield {
			code,
			severity,
			evidence: "static",
			use: "runtime-call",
			symbol,
			...reading.placeOf(hit.site),
			message: isDated && code === "changed-behaviour" ? `${hit.message} (Since pi ${version}.)` : hit.message,
			advice: hit.advice,
			addedIn: onOlderPi && version,
			change: isDated ? { kind: "changed", version, replacement, entry: entry?.text } : undefined,
			snippet: before && after ? { before, after } : undefined,
		};
	}
}

function severityOf(reading: Reading, { severity, site, routes, throws }: Hit): Severity | undefined {
	// A note is not worth the search for its callers.
	if (severity === "note") return severity;
	const harms = routes.map((route) => reading.fateAlong(route, { throws }));
	const fate = Math.min(reading.fateOf(site, { throws }), routes.length > 0 ? Math.max(...harms) : Fate.Certain);
	if (fate === Fate.Certain) return severity;
	// An exception that is rare in the first place, and may be tested for, is no fault.
	const isProvidedFor = severity === "warning" && throws && fate !== Fate.Swallowed;
	return fate <= Fate.Avoided || fate === Fate.Skipped || isProvidedFor ? undefined : "warning";
}
