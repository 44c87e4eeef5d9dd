// Changes a registry's text in place. Comments, order, indentation and line ends stay as they are.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Node } from "jsonc-parser";
import type { Contract, Ignore } from "../../model/contract.ts";
import { CannotCheck, messageOf } from "../../model/errors.ts";
import { readForEditing, writeAtomically } from "../../platform/files.ts";
import { jsonc, parseRegistry } from "./read.ts";
import type { Path } from "./validate.ts";

const EMPTY = '{\n\t"schemaVersion": 1,\n\t"extensions": []\n}\n';

export class RegistryText {
	text: string;
	private readonly original: string;

	constructor(text = EMPTY) {
		this.text = text;
		this.original = text;
	}

	get isChanged(): boolean {
		return this.text !== this.original;
	}

	get ids(): string[] {
		return this.nodeAt(["extensions"])?.children?.map((contract) => jsonc.getNodeValue(contract).id) ?? [];
	}

	add(contract: Contract): void {
		this.append(["extensions"], contract);
	}

	remove(index: number): void {
		this.removeItem(["extensions", index]);
	}

	set(index: number, field: keyof Contract, value: unknown): void {
		this.setField(["extensions", index], field, value);
	}

	/** The range of the whole registry. */
	setPiRange(range: string): void {
		this.setField([], "piRange", range);
	}

	addIgnore(index: number, ignore: Ignore): void {
		const path = ["extensions", index, "ignore"];
		if (this.nodeAt(path)) this.append(path, ignore);
		else this.set(index, "ignore", [ignore]);
	}

	/** Makes a list hold `items`, by adding and removing single ones. */
	setList(index: number, field: "provides" | "uses", items: string[]): void {
		const path = ["extensions", index, field];
		const current: string[] | undefined = this.nodeAt(path)?.children?.map((child) => child.value);
		if (!current) {
			if (items.length > 0) this.set(index, field, items);
			return;
		}
		for (let position = current.length - 1; position >= 0; position--)
			if (!items.includes(current[position] as string)) this.removeItem([...path, position]);
		for (const item of items) if (!current.includes(item)) this.append(path, item);
	}

	private setField(path: Path, field: string, value: unknown): void {
		const node = this.nodeAt([...path, field]);
		if (node) this.splice(node.offset, node.offset + node.length, JSON.stringify(value));
		else this.append(path, value, field);
	}

	private nodeAt(path: Path): Node | undefined {
		return jsonc.findNodeAtLocation(jsonc.parseTree(this.text, [], { allowTrailingComma: true }) as Node, path);
	}

	private splice(start: number, end: number, text: string): void {
		this.text = this.text.slice(0, start) + text + this.text.slice(end);
	}

	private indentationAt(offset: number): string {
		return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
	}

	/** The offset of the comma after a node, if one comes before the next value. */
	private commaAfter({ offset, length }: Node): number | undefined {
		const scanner = jsonc.createScanner(this.text, true);
		scanner.setPosition(offset + length);
		scanner.scan();
		return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
	}

	// jsonc-parser's own edits reformat the neighbouring lines and drop the comments between items.
	private append(path: Path, value: unknown, key?: string): void {
		const parent = this.nodeAt(path) as Node;
		const last = parent.children?.at(-1);
		const closing = parent.offset + parent.length - 1;
		const newline = this.text.includes("\r\n") ? "\r\n" : "\n";
		const unit = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "\t";
		const label = key === undefined ? "" : `"${key}": `;
		const comma = last && this.commaAfter(last);
		const trailing = comma === undefined ? "" : ",";
		// After the comments that follow the last item.
		const end = this.text.slice(0, closing).trimEnd().length;
		const isOneLine = !/[\r\n]/.test(this.text.slice(parent.offset, closing));
		if (isOneLine && (last || typeof value === "string"))
			this.splice(end, end, `${last ? " " : ""}${label}${JSON.stringify(value)}${trailing}`);
		else {
			const outer = this.indentationAt(parent.offset);
			const inner =
				last && this.text.slice(parent.offset, last.offset).includes("\n")
					? this.indentationAt(last.offset)
					: outer + unit;
			const item = `${newline}${inner}${label}${JSON.stringify(value, null, unit).replaceAll("\n", newline + inner)}${trailing}`;
			this.splice(end, isOneLine ? closing : end, isOneLine ? item + newline + outer : item);
		}
		if (last && comma === undefined) this.splice(last.offset + last.length, last.offset + last.length, ",");
	}

	private removeItem(path: Path): void {
		const node = this.nodeAt(path) as Node;
		const siblings = node.parent?.children ?? [];
		const previous = siblings[siblings.indexOf(node) - 1];
		const comma = this.commaAfter(node);
		if (comma !== undefined) this.splice(comma, comma + 1, "");
		const [before, after] = [this.text.slice(0, node.offset), this.text.slice(node.offset + node.length)];
		const ownLine = /^[ \t]*\r?\n/.test(after) ? /\r?\n[ \t]*$/.exec(before)?.[0] : undefined;
		const spaceAfter = ownLine ? 0 : (/^ */.exec(after)?.[0].length ?? 0);
		const spaceBefore = ownLine?.length ?? (spaceAfter === 0 && /[^\s] $/.test(before) ? 1 : 0);
		this.splice(node.offset - spaceBefore, node.offset + node.length + spaceAfter, "");
		const dangling = comma === undefined && previous ? this.commaAfter(previous) : undefined;
		if (dangling !== undefined) this.splice(dangling, dangling + 1, "");
	}
}

function readExactly(file: string): { mark: string; text: string } {
	try {
		return readForEditing(file);
	} catch (error) {
		throw new CannotCheck(`Could not read ${file}: ${messageOf(error)}`, "Save it as UTF-8, then try again.");
	}
}

/** Applies `change` to the file, which need not exist yet. Returns whether its text changed. */
export function editRegistry(file: string, change: (registry: RegistryText) => void, { dryRun = false } = {}): boolean {
	const { mark, text } = existsSync(file) ? readExactly(file) : { mark: "", text: undefined };
	const registry = new RegistryText(text);
	change(registry);
	if (!registry.isChanged || dryRun) return registry.isChanged;
	// Never write what we would refuse to read.
	parseRegistry(registry.text, file, "project");
	try {
		mkdirSync(dirname(file), { recursive: true });
		writeAtomically(file, mark + registry.text);
	} catch (error) {
		throw new CannotCheck(
			`Could not write ${file}, which is unchanged: ${messageOf(error)}`,
			"Check the folder's permissions and the free disk space.",
		);
	}
	return true;
}
