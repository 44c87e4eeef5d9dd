// The places where the extension meets pi, indexed once the flow has settled.
import { isAlwaysThere } from "../../model/handles.ts";
import { groupBy, remember } from "../../util/lists.ts";
import { fileOf, type Node, type SourceFile, within } from "../syntax/file.ts";
import type { ResolvedImport } from "../syntax/imports.ts";
import type { Access, Flow, Handover, PiCall } from "./flow.ts";
import { type PiValue, piValuesIn } from "./pi-values.ts";

export type TypePattern = string | RegExp;

export function isOfType({ types }: Pick<PiValue, "types">, pattern: TypePattern): boolean {
	return types.some((type) => (typeof pattern === "string" ? pattern === type : pattern.test(type)));
}

export class Meetings {
	/** These are in the order of the files, then of their text. */
	readonly accesses: Access[];
	readonly calls: PiCall[];
	readonly handovers: Handover[];
	/** The expressions that went into the term of some condition. */
	readonly understood = new Set<Node>();
	private readonly flow: Flow;
	private readonly byName: Map<string, Access[]>;
	private readonly byFile: Map<SourceFile, Node[]>;
	private readonly callsByCallee: Map<PiValue, PiCall[]>;
	private readonly handoversByType: Map<PiValue, Handover[]>;
	private readonly features = new Map<Access, boolean>();

	constructor(flow: Flow) {
		const fileOrder = new Map(flow.program.files.map((file, index) => [file, index]));
		const inOrder = <T>(items: Iterable<T>, nodeOf: (item: T) => Node): T[] =>
			[...items]
				.map((item) => ({ item, position: (fileOrder.get(fileOf(nodeOf(item))) ?? 0) * 2 ** 32 + nodeOf(item).start }))
				.sort((a, b) => a.position - b.position)
				.map(({ item }) => item);
		this.flow = flow;
		this.accesses = inOrder(flow.accesses.values(), ({ node }) => node);
		this.calls = inOrder(flow.piCalls, ({ node }) => node);
		this.handovers = inOrder([...flow.handovers.values()].flat(), ({ value }) => value.node as Node);
		this.byName = groupBy(this.accesses, ({ name }) => name);
		this.byFile = groupBy(
			this.accesses.map(({ node }) => node),
			fileOf,
		);
		this.callsByCallee = groupBy(this.calls, ({ callee }) => callee);
		this.handoversByType = groupBy(this.handovers, ({ as }) => as);
	}

	named(name: string): Access[] {
		return this.byName.get(name) ?? [];
	}

	accessesOf(owner: TypePattern, name: string): Access[] {
		return this.named(name).filter(({ receiver }) => piValuesIn(receiver).some((value) => isOfType(value, owner)));
	}

	accessesIn(scope: Node): Access[] {
		return within(this.byFile.get(fileOf(scope)), scope).flatMap(
			(node) => (node.end <= scope.end && this.flow.accesses.get(node)) || [],
		);
	}

	piImportsIn(scope: Node): ResolvedImport[] {
		const imports = within(fileOf(scope).lazyImports, scope).flatMap((node) => this.flow.importsByNode.get(node) ?? []);
		return imports.filter(({ imported }) => imported === "pi");
	}

	callsOf(type: TypePattern): PiCall[] {
		return [...this.callsByCallee].flatMap(([callee, calls]) => (isOfType(callee, type) ? calls : []));
	}

	handedAs(type: TypePattern): Handover[] {
		return [...this.handoversByType].flatMap(([as, handovers]) => (isOfType(as, type) ? handovers : []));
	}

	/** Whether some known release lacks the name there, or has deprecated it. Plain data often has more than its type says. */
	isFeature(access: Access): boolean {
		return remember(this.features, access, () => {
			const { known } = this.flow.pi;
			const receivers = piValuesIn(access.receiver);
			if (receivers.some(({ types }) => known.isStable(types, access.name))) return false;
			return receivers.some(({ types }) => known.has(types, access.name) || types.some(isAlwaysThere));
		});
	}

	/** Whether more than pi's values arrive at the receiver. */
	isShared({ receiver }: Access): boolean {
		return receiver.values.some(({ kind, isMarker }) => kind !== "pi" && !isMarker);
	}
}
