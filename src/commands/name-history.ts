// Tells one API name's story from the shipped history.
import { shippedHistory, shippedInstall, targetOf } from "../inputs/surface/target.ts";
import { handleOf } from "../model/handles.ts";
import { EVENTS, MODULES, memberOf, own } from "../model/surface.ts";
import { denotes, displayName, isTopLevel, lifetimeOf, Past, placesNamed } from "../pi/past.ts";
import { groupBy } from "../util/lists.ts";
import { count } from "../util/text.ts";

const MOST_PLACES = 8;

export function knownNames(): string[] {
	return Object.entries(shippedHistory().types).flatMap(([type, members]) =>
		isTopLevel(type) || handleOf(type) ? Object.keys(members) : [],
	);
}

/** Undefined where no known pi has had the name. */
export function historyOfName(written: string): string | undefined {
	const history = shippedHistory();
	const newest = history.releases.length - 1;
	const versionAt = (index: number): string => history.releases[index]?.version ?? "";
	const past = new Past(targetOf(shippedInstall(versionAt(newest))));
	const asMember = /^\w+$/.test(written)
		? Object.keys(history.types).filter(
				(type) => /^(typeof )?\w+$/.test(type) && own(history.types[type], written)?.some((span) => !span[2]?.internal),
			)
		: [];
	const places = [
		...placesNamed(past.target, written),
		...asMember
			.sort((a, b) => Number(!handleOf(a)) - Number(!handleOf(b)))
			.map((type): [string, string] => [type, written]),
	];

	// A name from before the history's first release is known only from the changelog, which does not say where it was.
	const seen = places.filter((place) => lifetimeOf(history, ...place).length > 0);
	const stories = (seen.length > 0 ? seen : places.slice(0, 1)).flatMap(([type, name]) => {
		const spans = lifetimeOf(history, type, name);
		const member = memberOf(past.target.surface, type, name);
		const story = member ? undefined : past.storyOf(type, name);
		if (!member && story?.status !== "removed") return [];
		const first = Math.min(...spans.map(([from]) => from));
		const lines = [
			spans.length > 0 &&
				(first === 0
					? `In pi since ${versionAt(0)} or earlier.`
					: `Added after pi ${versionAt(first - 1)}, by ${versionAt(first)}.`),
			member ? `It is in pi ${past.target.version}, the newest known release.` : `Removed in pi ${story?.version}.`,
			member?.deprecated !== undefined && `Deprecated. ${member.deprecated}`,
			story?.replacements.length && `Use ${story.replacements.join(" or ")}.`,
			...past.target.changelog
				.filter((entry) => entry === story?.entry || entry.subjects.some((subject) => denotes(subject, type, name)))
				.map(({ version, text }) => `${version}: ${text}`),
		];
		const kind = spans.length === 0 ? "known from the changelog" : kindOf(type);
		return [
			{
				title: `${displayName(type, name)} (${kind})`,
				body: lines
					.filter(Boolean)
					.map((line) => `- ${line}`)
					.join("\n"),
			},
		];
	});
	const sections = [...groupBy(stories, ({ title }) => title).values()].map(
		([first]) => `${first?.title}\n${first?.body}\n`,
	);
	const more =
		sections.length > MOST_PLACES
			? [`…and ${count(sections.length - MOST_PLACES, "more type")}. Name one, as in Type.${written}.\n`]
			: [];
	return [...sections.slice(0, MOST_PLACES), ...more].join("\n") || undefined;
}

function kindOf(type: string): string {
	if (type === EVENTS) return "event";
	if (type === MODULES) return "module";
	return type.startsWith("module:") ? `export of ${type.slice("module:".length)}` : "member";
}
