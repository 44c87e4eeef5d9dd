// Wires the places where a variable, or `this`, is written out.
import { remember } from "../../util/lists.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import type { Syntax } from "../syntax.ts";

/** The field that is read next. A promise counts as its value, so its methods are no fields. */
const FIELD = /[?!]?\.(?!(?:then|catch|finally)\b)(#?[\w$]+)(?![\w$\u00aa-\uffff])/y;

/**
 * Most mentions of an options object read a field that holds nothing of interest, and finding a node is slow.
 * So `word.name` is left alone until that field is in use, or `slot` holds more than plain objects.
 */
export function wireMentions(flow: Flow, slot: Slot, word: string, scope: Syntax): void {
	if (!flow.isFirst(slot, word)) return;
	const { text } = scope.file;
	const waiting = new Map<string, number[]>();
	const wireAt = (position: number): void => flow.wire(scope.descendantAt(position));
	for (const position of scope.file.positionsOf(word, scope)) {
		if (text[position - 1] === "." && text[position - 2] !== ".") continue;
		FIELD.lastIndex = position + word.length;
		const name = FIELD.exec(text)?.[1];
		if (name) remember(waiting, name, () => []).push(position);
		else wireAt(position);
	}
	const release = (name: string): void => waiting.get(name)?.splice(0).forEach(wireAt);
	if (waiting.size === 0) return;
	flow.watch(slot, (value) => {
		if (!isRecord(value)) return [...waiting.keys()].forEach(release);
		value.fieldWatchers.push(release);
		[...value.fields.keys()].forEach(release);
	});
}

/** Whether all that can be read from it are its own fields. */
function isRecord({ kind, node }: Value): boolean {
	return kind === "object" || (kind === "instance" && !node?.children.some(({ kind }) => kind === "class_heritage"));
}
