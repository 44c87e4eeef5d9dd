// Reads the API changes in one release's section of pi's changelog.
import { createRequire } from "node:module";
import type { ListItem, Nodes } from "mdast";
import { unified } from "unified";
import type { ChangelogEntry } from "../../model/surface.ts";
import { shorten } from "../../util/text.ts";
import { readBullet } from "./bullet.ts";
import type { Section } from "./sections.ts";

// In the bundle, a default import of an ES module would give the whole module.
const { default: remarkParse }: typeof import("remark-parse") = createRequire(import.meta.url)("remark-parse");

const markdown = unified().use(remarkParse);

export function parseSection({ version, markdown: source }: Section): ChangelogEntry[] {
	const entries: ChangelogEntry[] = [];
	let releaseBreaks = false;
	let heading = "";
	for (const node of markdown.parse(source).children) {
		if (node.type === "heading" && node.depth <= 2) releaseBreaks = proseOf(node).includes("!");
		else if (node.type === "heading" && node.depth === 3) heading = proseOf(node);
		else if (node.type === "list") {
			for (const text of node.children.flatMap(bulletsOf)) {
				const breaks =
					/breaking|removed/i.test(heading) ||
					/^breaking/i.test(text) ||
					(releaseBreaks && !/added|fixed|new/i.test(heading));
				const kindOfSection = /removed/i.test(heading)
					? "removed"
					: /deprecat/i.test(heading)
						? "deprecated"
						: "changed";
				for (const change of readBullet(text, kindOfSection)) {
					// Outside a breaking section, only a bullet that plainly takes something away counts.
					const counts =
						breaks || change.kind === "deprecated" || (change.kind !== "changed" && !/added|fixed|new/i.test(heading));
					if (counts) entries.push({ version, ...change, text: shorten(text, 500) });
				}
			}
		}
	}
	return entries;
}

function bulletsOf(item: ListItem): string[] {
	const prose = item.children.filter((child) => child.type === "paragraph").map(proseOf);
	const nested = item.children.flatMap((child) => (child.type === "list" ? child.children.flatMap(bulletsOf) : []));
	const withoutReferences = prose.join(" ").replace(/\s*\(#\d+[^()]*\)/g, "");
	return [withoutReferences.replace(/\s+/g, " ").trim(), ...nested];
}

/** The text of a node, with code spans in back-ticks. */
function proseOf(node: Nodes): string {
	if (node.type === "inlineCode") return `\`${node.value.replaceAll("`", "'")}\``;
	if (node.type === "text") return node.value.replaceAll("`", "'");
	return "children" in node ? node.children.map(proseOf).join("") : "";
}
