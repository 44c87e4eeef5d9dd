// Finds an extension's own line in an error.
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Examined } from "../../model/extension.ts";
import { type Location, startOf } from "../../model/finding.ts";

const PLACE = /(?:^\s*(?:at (?:async )?)?|\()((?:file:\/\/|\/|[A-Za-z]:[\\/]).*?):(\d+)(?::(\d+))?\)?$/gm;
const LAST_LINE_OF_A_HEADER = 500;

/** The places in a stack or a parser's message. */
export function placesIn(text: string): Location[] {
	return [...text.matchAll(PLACE)].map(([whole, file = "", line, column]) => ({
		file: file.startsWith("file:") ? fileURLToPath(file) : file.replaceAll("/", sep),
		line: Number(line) || 1,
		// pi's loader keeps the lines of the code that it compiles, but not the columns.
		column: /^\s*at |^\(/.test(whole) ? 1 : Number(column) || 1,
	}));
}

/** The first of them that lies in the extension's files. */
export function ownPlaceIn(text: string, extension: Examined): Location | undefined {
	const places = placesIn(text);
	const reached = extension.sources.flatMap(({ files }) => files);
	const folder = extension.package?.root ?? dirname(extension.path);
	const place =
		places.find(({ file }) => reached.includes(file)) ??
		places.find(({ file }) => file.startsWith(folder + sep) && !file.slice(folder.length).includes("node_modules"));
	return place && isDisplaced(place, extension) ? startOf(place.file) : place;
}

/** pi's loader puts a bundle's code after its last import, so such a line says nothing. */
function isDisplaced({ file, line }: Location, { sources }: Examined): boolean {
	return sources
		.flatMap(({ imports = [] }) => imports)
		.some(
			({ isStatic, location }) =>
				isStatic && location.file === file && location.line > LAST_LINE_OF_A_HEADER && location.line <= line,
		);
}
