// A model that is asked for by a name which this pi's catalogue does not have.
import type { Fault } from "../../model/finding.ts";
import type { Argument } from "../../model/shapes.ts";
import { memberOf, modelsOf, own } from "../../model/surface.ts";
import { absenceOf } from "../../pi/absence-advice.ts";
import { changeOf } from "../../pi/past.ts";
import { nearest } from "../../util/spelling.ts";
import type { Reading } from "./reading.ts";

const CATALOGUE = /^get(Builtin)?Model$/;
/** These also know the user's own models, and their callers expect `undefined`. */
const REGISTRY = /^(ModelRegistry\.find|ModelRuntime\.getModel)$/;

export function* missingModel(reading: Reading): Iterable<Fault> {
	const { target, past } = reading;
	for (const { site, callee, args } of reading.summary.calls) {
		const type = reading.typeOf(callee) ?? "";
		const [provider, id] = CATALOGUE.test(type) || REGISTRY.test(type) ? args.map(onlyString) : [];
		if (!provider || !id || memberOf(target.surface, modelsOf(provider), id)) continue;
		// A pi whose catalogue could not be read has no provider at all.
		if (!own(target.surface, modelsOf("anthropic"))) return;
		const story = past.storyOf(modelsOf(provider), id);
		const mayBeTheUsers = REGISTRY.test(type);
		if (mayBeTheUsers ? story.status === "unknown" : !reading.runs(site)) continue;
		const similar = nearest(id, Object.keys(own(target.surface, modelsOf(provider)) ?? {}));
		yield {
			code: "missing-model",
			severity: mayBeTheUsers ? "note" : "warning",
			evidence: "static",
			use: "runtime-call",
			symbol: id,
			...reading.placeOf(site),
			places: args.map((argument) => reading.locationOf(argument.site)),
			message: `${absenceOf(`The model ${provider}/${id}`, story, target)}, so this gives undefined.`,
			advice: `Use ctx.model, or an id that pi --list-models shows${similar ? `, such as ${similar}` : ""}.`,
			change: changeOf(story),
			addedIn: story.status === "too-new" ? story.version : undefined,
		};
	}
}

function onlyString({ shapes: [shape, other] }: Argument): string | undefined {
	return other ? undefined : shape?.value;
}
