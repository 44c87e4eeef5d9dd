// The term of what one of the extension's own functions returns, for given arguments.
import type { TermId } from "../../model/summary-ids.ts";
import { groupBy, remember } from "../../util/lists.ts";
import type { Node, NodeOf } from "../syntax/file.ts";
import { closest, type Fn, isFunction, parametersOf, returnStatementsOf } from "../syntax/nodes.ts";
import { namesDeclaredBy } from "../syntax/scopes.ts";
import { TRUE } from "./terms.ts";
import type { Frame, Translator } from "./translator.ts";

const DEEPEST_HELPER = 4;
const MOST_RETURNS = 8;
/** A loop or a `map` in a condition goes over the parts of a version. */
export const VERSION_PARTS = [0, 1, 2];

type Return = NodeOf<"ReturnStatement">;
type Option = [when: TermId, value: TermId];

export function termOfResult(translator: Translator, fn: Fn, args: TermId[], caller: Frame): TermId {
	const returns = returnStatementsOf(fn);
	if (caller.depth >= DEEPEST_HELPER || returns.length > MOST_RETURNS || !fn.body)
		return translator.terms.opaque(...args);
	const inline = (): TermId => new Inlining(translator, fn, args, caller).resultOf(returns);
	// A callback sees the variables around it, so its result holds for this frame only.
	if (caller.fn && closest(fn, (node) => node === caller.fn)) return inline();
	const results = remember(translator.inlined, fn, () => new Map<string, TermId>());
	return remember(results, args.join(), inline);
}

class Inlining {
	private readonly translator: Translator;
	private readonly fn: Fn;
	private readonly args: TermId[];
	private readonly caller: Frame;

	constructor(translator: Translator, fn: Fn, args: TermId[], caller: Frame) {
		this.translator = translator;
		this.fn = fn;
		this.args = args;
		this.caller = caller;
	}

	resultOf(returns: Return[]): TermId {
		const { translator, fn } = this;
		const frame = this.enter();
		if (fn.body?.type !== "BlockStatement") return translator.termOf(fn.body as Node, frame);
		const byLoop = groupBy(returns, (statement) => loopAround(statement) ?? statement);
		const options = [...byLoop].flatMap(([place, inside]) =>
			place.type === "ReturnStatement" ? [this.optionAt(place, frame)] : this.optionsInLoop(place, inside, frame),
		);
		return translator.terms.choice([...options, [TRUE, translator.terms.value(undefined)]]);
	}

	private enter(...counters: [Node, TermId][]): Frame {
		const {
			translator: { terms },
			fn,
			args,
			caller,
		} = this;
		const given = parametersOf(fn).map((parameter, index): [Node, TermId] => [
			parameter,
			parameter.type === "RestElement" ? terms.opaque(...args) : (args[index] ?? terms.value(undefined)),
		]);
		return { fn, outer: caller, depth: caller.depth + 1, known: new Map([...given, ...counters]) };
	}

	/** A counting loop over something about the host is unrolled. Any other may or may not get to its `return`. */
	private optionsInLoop(loop: Node, returns: Return[], frame: Frame): Option[] {
		const { terms } = this.translator;
		const isAboutHost = this.args.some((id) => terms.isAboutHost(id));
		const [counter] = loop.type === "ForStatement" && isAboutHost ? namesDeclaredBy(loop.init) : [];
		if (counter) {
			const rounds = VERSION_PARTS.map((index) => this.enter([counter, terms.value(index)]));
			return rounds.flatMap((round) => returns.map((statement) => this.optionAt(statement, round)));
		}
		return returns.map((statement) => {
			const [when, value] = this.optionAt(statement, frame);
			return [terms.opaque(...this.args, when), value];
		});
	}

	private optionAt(statement: Return, frame: Frame): Option {
		const { translator } = this;
		const { terms } = translator;
		const isReached = terms.every([translator.guardOf(statement, frame), this.succeedsUpTo(statement, frame)]);
		return [isReached, statement.argument ? translator.termOf(statement.argument, frame) : terms.value(undefined)];
	}

	/** A `return` in a `try` block counts only where the `catch` does not run. */
	private succeedsUpTo(statement: Return, frame: Frame): TermId {
		const { translator, fn } = this;
		const part = closest(
			statement,
			({ parent }) => parent === fn || (parent?.type === "TryStatement" && !!parent.handler),
		);
		const attempt = part?.parent;
		if (attempt?.type !== "TryStatement" || part !== attempt.block || !attempt.handler) return TRUE;
		return translator.terms.not(translator.guardOf(attempt.handler.body, frame));
	}
}

function loopAround(statement: Return): Node | undefined {
	const outer = closest(
		statement,
		(node) => isFunction(node) || node.type.startsWith("For") || node.type === "WhileStatement",
	);
	return isFunction(outer) ? undefined : outer;
}
