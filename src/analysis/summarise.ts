// Source in, summary out.
import type { Advisory, Gap, Hit, Summary } from "../model/summary.ts";
import type { SiteId } from "../model/summary-ids.ts";
import { EVENTS, MODULES } from "../model/surface.ts";
import { groupBy } from "../util/lists.ts";
import type { KnownTypes } from "./flow/known.ts";
import { absenceOf, describeAccess } from "./summary/accesses.ts";
import { describeComparisons } from "./summary/comparisons.ts";
import { describeDependencies } from "./summary/dependencies.ts";
import { describeImports } from "./summary/imports.ts";
import { lostTests } from "./summary/lost-tests.ts";
import { blocksTools, Registrations } from "./summary/registrations.ts";
import { schemaKeywords } from "./summary/schemas.ts";
import { describeCall, describeHandover } from "./summary/shapes.ts";
import { Sites } from "./summary/sites.ts";
import { Subscriptions } from "./summary/subscriptions.ts";
import type { Node } from "./syntax/file.ts";
import type { Program } from "./syntax/imports.ts";
import { textOf } from "./syntax/nodes.ts";
import { type Rule, Usage } from "./usage.ts";

/**
 * Listing where the code meets pi is cheap, and finding out how each place comes to run is not. So that is done for
 * the places that can be a fault on some known release, and for any other when `deepen` is asked to.
 */
export class Analysis {
	readonly summary: Summary;
	private readonly usage: Usage;
	private readonly sites: Sites;
	private readonly registrations: Registrations;
	private readonly subscriptions: Subscriptions;

	constructor(program: Program, known: KnownTypes, rules: Rule[]) {
		const usage = new Usage(program, known);
		const { flow, meetings } = usage;
		const sites = new Sites(program.files);
		this.usage = usage;
		this.sites = sites;
		this.registrations = new Registrations(usage);
		this.subscriptions = new Subscriptions(usage);
		this.summary = {
			files: program.files.map(({ path }) => path),
			libraries: program.libraries,
			paths: flow.pi.paths,
			terms: usage.conditions.terms.all,
			routes: usage.routes.all,
			sites: sites.all,
			accesses: meetings.accesses.map((access) => describeAccess(sites, access)),
			calls: meetings.calls.map((call) => describeCall(flow, sites, call)),
			handovers: meetings.handovers.flatMap((handover) => describeHandover(flow, sites, handover)),
			comparisons: describeComparisons(usage, sites),
			subscriptions: this.subscriptions.all.map(({ event, literal, call }) => ({
				site: sites.of(literal),
				call: sites.of(call.node),
				event,
				...(flow.valuesOf(call.node.callee).some(({ kind }) => kind !== "pi") && { isShared: true }),
			})),
			imports: describeImports(program, sites),
			dependencies: describeDependencies(usage, sites),
			hits: rules.flatMap((rule) => this.hitsOf(rule)),
			schemaKeywords: schemaKeywords(usage, sites),
			gaps: this.gapsIn(program),
			registrations: this.registrations.list(),
			blocksTools: blocksTools(usage),
			lostTests: [],
		};
		this.deepen(this.suspects(known));
	}

	deepen(wanted: Iterable<SiteId>): void {
		const { summary, usage, sites } = this;
		const subscriptions = groupBy(summary.subscriptions.keys(), (index) => summary.subscriptions[index]?.site);
		for (const id of wanted) {
			const [site, node] = [sites.all[id], sites.nodes[id]];
			if (!site || !node || site.route !== undefined) continue;
			site.route = usage.routes.of(node);
			const index = usage.idOf({ node }) ?? -1;
			const [access, accessed] = [summary.accesses[index], usage.meetings.accesses[index]];
			if (access && accessed) access.absence = absenceOf(usage, sites, accessed);
			const harmed = access?.absence?.outcomes.map((outcome) => sites.nodes[outcome.site] as Node) ?? [];
			site.affects = this.registrations.leadingTo(node.type === "ImportSpecifier" ? (harmed[0] ?? node) : node);
			for (const position of subscriptions.get(id) ?? []) {
				const [subscription, listening] = [summary.subscriptions[position], this.subscriptions.all[position]];
				if (subscription && listening) subscription.job = this.subscriptions.jobOf(listening);
			}
		}
		summary.lostTests = lostTests(usage, summary.accesses);
	}

	private suspects(known: KnownTypes): SiteId[] {
		const { accesses, subscriptions, imports, handovers, hits } = this.summary;
		const { meetings } = this.usage;
		const typesOf = new Map(meetings.handovers.map(({ as }) => [as.path, as.types]));
		const options = handovers.flatMap(({ as, entries }) =>
			entries.filter(({ key }) => known.has(typesOf.get(as) ?? [], key) && !known.isStable(typesOf.get(as) ?? [], key)),
		);
		return [
			...accesses.filter((_, index) => meetings.isFeature(meetings.accesses[index] as never)),
			...subscriptions.flatMap(({ event, site, call }) =>
				known.isStable([EVENTS], event) ? [] : [{ site }, { site: call }],
			),
			...imports.filter(({ specifier, isEvaluated }) => isEvaluated && !known.isStable([MODULES], specifier)),
			...options,
			...hits.filter(({ severity }) => severity !== "note"),
		].map(({ site }) => site);
	}

	private hitsOf({ match, ...advisory }: Rule): Hit[] {
		return match(this.usage).map(({ node, routes = [], echoes = [], ...own }) => ({
			...({ ...advisory, ...own } as Advisory),
			...(own.replacement && { snippet: [textOf(node), JSON.stringify(own.replacement)] as [string, string] }),
			site: this.sites.of(node),
			routes,
			echoes: echoes.flatMap((echo) => this.usage.idOf({ node: echo }) ?? []),
		}));
	}

	private gapsIn({ files, entry }: Program): Gap[] {
		const unparsed = files.flatMap(({ program, unparsedAt }): Gap[] =>
			unparsedAt === undefined ? [] : [{ site: this.sites.of(program, unparsedAt), kind: "syntax" }],
		);
		const exported = entry.program.body.find(({ type }) => type === "ExportDefaultDeclaration") ?? entry.program;
		return this.usage.traced.factories.size === 0 && entry.unparsedAt === undefined
			? [...unparsed, { site: this.sites.of(exported), kind: "factory" }]
			: unparsed;
	}
}
