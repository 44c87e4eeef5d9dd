// Parses one file, and refuses one that would take the parser down.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { parseSync, rawTransferSupported } from "oxc-parser";
import { SourceFile } from "../../analysis/syntax/file.ts";
import { LimitExceeded } from "../../model/errors.ts";

/** The parser recurses on the native stack, which is full at some ten thousand levels. */
const SAFE_DEPTH = 2000;

export function parse(path: string, text: string): SourceFile {
	const lang = /\.[cm]?ts$/.test(path) ? "ts" : path.endsWith(".tsx") ? "tsx" : "jsx";
	if (depthBound(text) > SAFE_DEPTH && crashesTheParser(text, lang))
		throw new LimitExceeded("Its code is nested more than 2000 levels deep.");
	const options = { lang, sourceType: "unambiguous", preserveParens: false } as const;
	let result: ReturnType<typeof parseSync>;
	try {
		result = parseSync(path, text, { ...options, rawTransfer: rawTransferSupported() });
	} catch (error) {
		// Raw transfer builds the tree by recursion, and a very long chain is too much for that.
		if (!(error instanceof RangeError)) throw error;
		result = parseSync(path, text, options);
	}
	const { program, errors } = result;
	const hasGivenUp = program.body.length === 0 && errors.length > 0;
	return new SourceFile(path, text, program, hasGivenUp ? (errors[0]?.labels[0]?.start ?? 0) : undefined);
}

const [OTHER, SPACE, WORD, OPEN, CLOSE, COMMA, SEMICOLON] = [0, 1, 2, 3, 4, 5, 6];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
	const patterns = [/\s/, /\w/, /[([{]/, /[)\]}]/, /,/, /;/];
	return patterns.findIndex((pattern) => pattern.test(String.fromCharCode(code))) + SPACE;
});

/** 1 where a character of one class starts a token after one of another. A branch here would be mispredicted at every word. */
const STARTS_TOKEN = Uint8Array.from({ length: 64 }, (_, pair) => {
	const [previous, kind] = [pair >> 3, pair & 7];
	return Number(kind !== SPACE && (kind !== WORD || previous !== WORD));
});

/** More than the depth of the tree: the open brackets, and the tokens that are pending inside each. */
function depthBound(text: string): number {
	const starts = [0];
	let [depth, deepest, previous] = [0, 0, OTHER];
	for (let index = 0; index < text.length; index++) {
		const kind = CLASSES[text.charCodeAt(index)] ?? WORD;
		depth += STARTS_TOKEN[(previous << 3) | kind] as number;
		previous = kind;
		if (kind < OPEN) continue;
		if (depth > deepest) deepest = depth;
		if (kind === OPEN) starts.push(depth);
		else if (kind === CLOSE && starts.length > 1) depth = starts.pop() as number;
		const mayEndStatement = kind === SEMICOLON || (kind === CLOSE && text[index] === "}" && text[index + 1] === "\n");
		if (kind === COMMA || (mayEndStatement && !isBeforeElse(text, index + 1)))
			depth = starts[starts.length - 1] as number;
	}
	return Math.max(depth, deepest);
}

function isBeforeElse(text: string, from: number): boolean {
	let index = from;
	while (text.charCodeAt(index) <= 32) index++;
	return text.startsWith("else", index);
}

/** A full native stack ends the process, so a doubtful file is tried in another one first. */
function crashesTheParser(text: string, lang: string): boolean {
	const script = `require(process.argv[1]).parseSync("file", require("node:fs").readFileSync(0, "utf8"), { lang: "${lang}" });`;
	const parser = createRequire(import.meta.url).resolve("oxc-parser");
	return spawnSync(process.execPath, ["--eval", script, parser], { input: text }).status !== 0;
}
