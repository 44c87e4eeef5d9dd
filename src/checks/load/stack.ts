// Finds an extension's own line in an error.
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Examined } from "../../model/extension.ts";
import type { Location } from "../../model/finding.ts";

const PLACE = /(?:^\s*(?:at (?:async )?)?|\()((?:file:\/\/|\/|[A-Za-z]:[\\/]).*?):(\d+)(?::(\d+))?\)?$/gm;
/** pi's loader moves a bundle's late imports to the top, and squeezes all the code before them into one line. */
const LONGEST_REAL_LINE = 2000;

/** The places in a stack or a parser's message. */
export function placesIn(text: string): Location[] {
	const matches = [...text.matchAll(PLACE)];
	const squeezed = matches.filter(([, , , column]) => Number(column) > LONGEST_REAL_LINE);
	return matches.map(([whole, file = "", line, column]) => ({
		file: file.startsWith("file:") ? fileURLToPath(file) : file.replaceAll("/", sep),
		line: squeezed.some((other) => other[1] === file && other[2] === line) ? 1 : Number(line) || 1,
		// pi's loader keeps the lines of the code that it compiles, but not the columns.
		column: /^\s*at |^\(/.test(whole) ? 1 : Number(column) || 1,
	}));
}

/** The first of them that lies in the extension's files. */
export function ownPlaceIn(text: string, extension: Examined): Location | undefined {
	const places = placesIn(text);
	const reached = extension.sources.flatMap(({ files }) => files);
	const folder = extension.package?.root ?? dirname(extension.path);
	return (
		places.find(({ file }) => reached.includes(file)) ??
		places.find(({ file }) => file.startsWith(folder + sep) && !file.slice(folder.length).includes("node_modules"))
	);
}
