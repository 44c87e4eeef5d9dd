// What a finding code means, or the history of one API name.

import type { Code } from "../model/codes/index.ts";
import { CODES, CODES_BY_AREA } from "../model/codes/index.ts";
import { CannotCheck } from "../model/errors.ts";
import { CacheEntry } from "../platform/cache.ts";
import { readText } from "../platform/files.ts";
import { ownFile } from "../platform/self.ts";

/** As Markdown. */
export async function explain(subject: string, useCache: boolean): Promise<string> {
	const [area] = Object.entries(CODES_BY_AREA).find(([, codes]) => Object.hasOwn(codes, subject)) ?? [];
	if (area) {
		const section =
			readText(ownFile(`docs/findings/${area}.md`))
				.split(/^#+ /m)
				.find((text) => text.startsWith(`${subject}\n`)) ?? "";
		return `${subject}: ${CODES[subject as Code].title}\n${section.slice(subject.length).replace(/^\n/, "").trimEnd()}\n`;
	}
	const kept = new CacheEntry<string>(["explain", subject], useCache);
	const remembered = kept.read();
	if (remembered) return remembered.value;
	const { historyOfName, knownNames } = await import("./name-history.ts");
	const value = historyOfName(subject);
	if (value) {
		kept.write({ value, stamps: {} });
		return value;
	}
	const { didYouMean } = await import("../util/spelling.ts");
	const advice =
		didYouMean(subject, [...Object.keys(CODES), ...knownNames()]) ??
		"Give a code such as missing-member, or a name such as ctx.ui.select or session_switch.";
	throw new CannotCheck(`"${subject}" is neither a finding code nor a name in any known pi.`, advice);
}
