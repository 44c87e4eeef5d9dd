// How one extension uses pi: all that the summary and the rules may ask of its source.

import type { Advisory } from "../model/summary.ts";
import type { AccessId, RouteId } from "../model/summary-ids.ts";
import { type Consequence, consequencesOf } from "./conditions/absence.ts";
import { Alternatives } from "./conditions/alternatives.ts";
import { Callers } from "./conditions/callers.ts";
import { Conditions } from "./conditions/conditions.ts";
import { Routes } from "./conditions/routes.ts";
import { Terms } from "./conditions/terms.ts";
import type { Access, Flow } from "./flow/flow.ts";
import type { KnownTypes } from "./flow/known.ts";
import { isOfType, Meetings, type TypePattern } from "./flow/meetings.ts";
import { type Traced, trace } from "./flow/trace.ts";
import type { Node } from "./syntax/file.ts";
import type { Program } from "./syntax/imports.ts";

/** One place that a rule matches. Its fields override the rule's own. */
export interface Match
	extends Partial<Pick<Advisory, "symbol" | "severity" | "message" | "advice" | "snippet" | "throws">> {
	node: Node;
	/** The string that replaces the literal at `node`. */
	replacement?: string;
	/** How the harm comes about, if not by running `node`. */
	routes?: RouteId[];
	/** The accesses that fail only because of this. */
	echoes?: Node[];
}

export type Matcher = (usage: Usage) => Match[];

/** A match that words its own message. */
export type Worded<Words extends keyof Advisory = "message"> = Match & Pick<Advisory, Words>;

type RuleLeaving<Words extends keyof Advisory> = Omit<Advisory, Words> & { match(usage: Usage): Worded<Words>[] };

/** What a rule does not word, each of its matches must. */
export type Rule = RuleLeaving<never> | RuleLeaving<"message"> | RuleLeaving<"message" | "advice">;

export class Usage {
	readonly traced: Traced;
	readonly flow: Flow;
	readonly meetings: Meetings;
	readonly callers: Callers;
	readonly conditions: Conditions;
	readonly alternatives: Alternatives;
	readonly routes: Routes;
	private readonly accessIds: Map<Node, AccessId>;

	constructor(program: Program, known: KnownTypes) {
		this.traced = trace(program, known);
		this.flow = this.traced.flow;
		this.meetings = new Meetings(this.flow);
		this.accessIds = new Map(this.meetings.accesses.map(({ node }, index) => [node, index]));
		this.callers = new Callers(this.traced);
		this.conditions = new Conditions(this.flow, new Terms(), this.meetings);
		this.alternatives = new Alternatives(this.flow, this.meetings);
		this.routes = new Routes(this);
	}

	idOf({ node }: Pick<Access, "node">): AccessId | undefined {
		return this.accessIds.get(node);
	}

	/** What comes of it where this expression gives `undefined`, or `null`. */
	ifAbsent(node: Node, value?: null): Consequence[] {
		const name = this.flow.accesses.get(node)?.name;
		return consequencesOf(
			this,
			node,
			value,
			(other) => name !== undefined && this.flow.accesses.get(other)?.name === name,
		);
	}

	/** Whether pi runs the node through a callback of that type. `factory` stands for loading. */
	runsOn(node: Node, type: TypePattern): boolean {
		return this.callers.triggersOf(node).some(({ handover }) => isOfType(handover?.as ?? { types: ["factory"] }, type));
	}
}
