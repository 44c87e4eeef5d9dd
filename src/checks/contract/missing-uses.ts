// Looks up the APIs that contracts name in `uses`. It needs pi's whole surface, so its answer is cached apart.

import { memberOf } from "../../model/surface.ts";
import { absenceOf } from "../../pi/absence-advice.ts";
import { changeOf, type Past, placesNamed } from "../../pi/past.ts";
import type { MissingUses } from "../input.ts";

export function missingUses(past: Past, names: string[]): MissingUses {
	const { target } = past;
	const missing = names.flatMap((written) => {
		const places = placesNamed(target, written);
		if (places.some(([type, name]) => memberOf(target.surface, type, name))) return [];
		const stories = places.map(([type, name]) => past.storyOf(type, name));
		const story = stories.find(({ status }) => status !== "unknown") ?? {
			status: "unknown" as const,
			replacements: [],
		};
		const addedIn = story.status === "too-new" ? story.version : undefined;
		return [
			[
				written,
				{
					message: `The contract uses an API that is not there. ${absenceOf(written, story, target)}.`,
					change: changeOf(story),
					addedIn,
				},
			],
		];
	});
	return Object.fromEntries(missing);
}
