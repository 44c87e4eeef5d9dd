// What the parts of the translation from code to terms share.
import type { TermId } from "../../model/summary-ids.ts";
import type { Flow } from "../flow/flow.ts";
import type { Node } from "../syntax/file.ts";
import type { Terms } from "./terms.ts";

/** One call of a helper that is being looked into, or the program outside any such call. */
export interface Frame {
	fn?: Node;
	outer?: Frame;
	depth: number;
	/** The terms of its parameters, and of all that has been translated in it. */
	known: Map<Node, TermId>;
}

export interface Translator {
	readonly flow: Flow;
	readonly terms: Terms;
	readonly top: Frame;
	/** The same without any assumption, for code that runs at another time. */
	readonly plain: Translator;
	/** The results of helpers, by their arguments. */
	readonly inlined: Map<Node, Map<string, TermId>>;
	/** Whether the answer to a test of the host can get to this expression. */
	mayTellHost(node: Node): boolean;
	termOf(node: Node, frame?: Frame): TermId;
	/** All that must hold, inside its function, for a node to run. */
	guardOf(node: Node, frame: Frame): TermId;
	/** Undefined unless the expression holds one of pi's objects. */
	termOfHandle(node: Node): TermId | undefined;
	termOfPresence(object: Node, key: Node, frame: Frame): TermId;
	/** `node` is a member access, a pattern's entry or an import, which reads from `object`. */
	termOfRead(node: Node, object: Node, frame: Frame): TermId;
}
