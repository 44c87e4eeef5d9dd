// What an extension loses on a host that implements only a part of pi's API.
import type { Fault } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import type { SiteId } from "../../model/summary-ids.ts";
import { own } from "../../model/surface.ts";
import { displayName } from "../../pi/past.ts";
import type { Reading } from "./reading.ts";

export function* unsupportedByHost(reading: Reading, profile?: Profile): Iterable<Fault> {
	if (!profile) return;
	const { accesses, subscriptions, schemaKeywords } = reading.summary;
	const lost: [site: SiteId, symbol: string, message: string][] = [];
	const schemaParts = [...schemaKeywords];
	for (const { receivers, name, site } of accesses) {
		const [owner = ""] = reading.typesOf(receivers);
		const api = displayName(owner, name);
		const loss = own(profile.apis, api) ?? own(profile.apis, api.replace(/\w+$/, "*"));
		if (loss) lost.push([site, name, `${api} ${loss}`]);
		if (owner === "Type") schemaParts.push({ site, keyword: api });
	}
	for (const { event, site } of subscriptions)
		if (!profile.events.includes(event)) lost.push([site, event, `The event ${event} never fires`]);
	for (const { site, keyword } of schemaParts)
		if (profile.unvalidatedSchemas.includes(keyword))
			lost.push([site, keyword, `A tool schema that uses ${keyword} is not validated`]);
	for (const [site, symbol, message] of lost.filter(([site]) => reading.runs(site))) {
		yield {
			code: "unsupported-by-host",
			severity: "warning",
			evidence: "static",
			use: "runtime-call",
			symbol,
			...reading.placeOf(site),
			message: `${message} in ${profile.name}.`,
			advice: `Make sure that the extension is of use in ${profile.name} without it.`,
		};
	}
}
