// Splits a changelog into releases without parsing it, so that only the unknown ones need to be parsed.
import { digest } from "../../platform/cache.ts";

export interface Section {
	version: string;
	markdown: string;
	digest: string;
}

const HEADING = /^#{1,2} +\[?v?(\d+\.\d+\.\d+(?:-[\da-z]+(?:\.\w+)*)?)/gm;

export function splitSections(changelog: string): Section[] {
	const text = changelog.replaceAll("\r\n", "\n");
	const headings = [...text.matchAll(HEADING)];
	return headings.map((heading, index) => {
		const markdown = text.slice(heading.index, headings[index + 1]?.index).trim();
		return { version: heading[1] as string, markdown, digest: digest(markdown).slice(0, 10) };
	});
}
