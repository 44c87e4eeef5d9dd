// Numbers the places in the source that a summary speaks of.
import type { Site } from "../../model/summary.ts";
import type { RouteId, SiteId } from "../../model/summary-ids.ts";
import { remember } from "../../util/lists.ts";
import { fileOf, type Node, type SourceFile } from "../syntax/file.ts";

export class Sites {
	readonly all: Site[] = [];
	readonly nodes: Node[] = [];
	private readonly ids = new Map<Node, SiteId>();
	private readonly files: Map<SourceFile, number>;

	constructor(files: SourceFile[]) {
		this.files = new Map(files.map((file, index) => [file, index]));
	}

	of(node: Node, offset = node.start): SiteId {
		return remember(this.ids, node, () => {
			const file = fileOf(node);
			this.nodes.push(node);
			return this.all.push({ file: this.files.get(file) ?? 0, ...file.positionOf(offset) }) - 1;
		});
	}

	/** A site that needs no more than its route. */
	routed(node: Node, route: RouteId): SiteId {
		const id = this.of(node);
		(this.all[id] as Site).route = route;
		return id;
	}
}
