// Reads a contracts.json, and refuses one that is not valid.
import { createRequire } from "node:module";
import type { Node, ParseError } from "jsonc-parser";
import type { Contract, Registry, RegistryOwner } from "../../model/contract.ts";
import { CannotCheck } from "../../model/errors.ts";
import type { Location } from "../../model/finding.ts";
import type { Disk } from "../../platform/disk.ts";
import { relativePath } from "../../platform/files.ts";
import { count } from "../../util/text.ts";
import { type Path, type Problem, problemsIn } from "./validate.ts";

export const jsonc = createRequire(import.meta.url)("jsonc-parser") as typeof import("jsonc-parser");

const LARGEST_MB = 5;
const DEEPEST = 64;
const MOST_PROBLEMS_SHOWN = 10;

/** `cwd` only shortens the path in messages. */
export function readRegistry(disk: Disk, file: string, owner: RegistryOwner, cwd: string): Registry {
	const shown = relativePath(cwd, file);
	if (!disk.exists(file))
		throw new CannotCheck(`${shown} is a link to nothing.`, "Restore the file that it points to, or remove the link.");
	if (!disk.isFile(file))
		throw new CannotCheck(`${shown} is a folder.`, "Remove it, then run `pi-contract-doctor sync`.");
	if (disk.size(file) > LARGEST_MB * 2 ** 20)
		throw new CannotCheck(
			`${shown} is larger than ${LARGEST_MB} MB.`,
			"Restore it, or delete it and run `pi-contract-doctor sync`.",
		);
	return parseRegistry(disk.text(file), file, owner, shown);
}

export function parseRegistry(text: string, file: string, owner: RegistryOwner, shown = file): Registry {
	const locateOffset = (offset: number): Location => {
		const before = text.slice(0, offset);
		return {
			file,
			line: before.split(/\r\n?|\n/).length,
			column: offset - Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")),
		};
	};
	const refuse = (problems: { offset: number; message: string }[]): never => {
		const lines = problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ offset, message }) => {
			const { line, column } = locateOffset(offset);
			return `${shown}:${line}:${column}: ${message}`;
		});
		if (problems.length > lines.length) lines.push(`…and ${count(problems.length - lines.length, "more problem")}.`);
		throw new CannotCheck(
			lines.join("\n"),
			"Correct the file, or delete it and run `pi-contract-doctor sync` to write a new one.",
		);
	};
	if (text.includes("\0")) refuse([{ offset: 0, message: "The file is not UTF-8 text. Save it as UTF-8." }]);
	const tooDeep = offsetOfDeepNesting(text);
	if (tooDeep !== undefined) refuse([{ offset: tooDeep, message: `It is nested more than ${DEEPEST} levels deep.` }]);
	const errors: ParseError[] = [];
	const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true }) as Node;
	const [error] = errors;
	if (error) {
		const words = jsonc.printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
		refuse([{ offset: error.offset, message: `Not valid JSON: ${words.toLowerCase()}.` }]);
	}

	const offsetOf = (path: Path): number => {
		const node = jsonc.findNodeAtLocation(tree, path);
		if (!node) return offsetOf(path.slice(0, -1));
		return node.parent?.type === "property" ? node.parent.offset : node.offset;
	};
	// Plain objects, because the validator compares them.
	const value = JSON.parse(JSON.stringify(jsonc.getNodeValue(tree)));
	const located = ({ path, message }: Problem) => ({
		offset: offsetOf(path),
		message: path.length > 0 ? `${fieldName(path)}: ${message}` : message,
	});
	const problems = [...repeatedKeys(tree), ...problemsIn(value).map(located)];
	if (problems.length > 0) refuse(problems.sort((a, b) => a.offset - b.offset));
	const { piRange, extensions } = value as { piRange?: string; extensions: Contract[] };
	return { file, owner, piRange, contracts: extensions, locate: (...path) => locateOffset(offsetOf(path)) };
}

function fieldName(path: Path): string {
	return path.map((part, index) => (typeof part === "number" ? `[${part}]` : index > 0 ? `.${part}` : part)).join("");
}

/** The parser recurses, so this is checked first. */
function offsetOfDeepNesting(text: string): number | undefined {
	const scanner = jsonc.createScanner(text, true);
	for (let depth = 0; scanner.getPosition() < text.length; ) {
		scanner.scan();
		const character = text[scanner.getTokenOffset()] ?? " ";
		depth += "[{".includes(character) ? 1 : "]}".includes(character) ? -1 : 0;
		if (depth > DEEPEST) return scanner.getTokenOffset();
	}
	return undefined;
}

/** JSON lets the last one win, which could turn `fatal` into `degrade` unseen. */
function repeatedKeys(node: Node): { offset: number; message: string }[] {
	const seen = new Set<unknown>();
	const keys = node.type === "object" ? (node.children ?? []).flatMap((property) => property.children?.[0] ?? []) : [];
	const repeated = keys.filter((key) => seen.has(key.value) || !seen.add(key.value));
	return [
		...repeated.map(({ offset, value }) => ({ offset, message: `The field "${value}" is given twice. Keep one.` })),
		...(node.children ?? []).flatMap(repeatedKeys),
	];
}
