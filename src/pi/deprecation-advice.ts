// pi's deprecation marks are written for programs that install its packages. An extension gets only the served modules.
import { isPiSpecifier, MODULES, memberOf, type Target } from "../model/surface.ts";

const NO_ADVICE = "Move off it before pi removes it.";

/** The text of a `@deprecated` mark, without the choices that name a module which this pi does not serve. */
export function deprecationAdvice(mark: string, { surface }: Pick<Target, "surface">): string {
	const namesOnlyServedModules = (text: string): boolean =>
		(text.match(/@[\w-]+\/[\w/*-]+/g) ?? []).every((name) => !isPiSpecifier(name) || memberOf(surface, MODULES, name));
	const usablePart = (sentence: string): string[] => {
		if (namesOnlyServedModules(sentence)) return [sentence];
		const choices = /^Use (.*?)\.?$/s.exec(sentence)?.[1]?.split(/,?\s+or\s+/) ?? [];
		const usable = choices.filter(namesOnlyServedModules);
		return usable.length > 0 ? [`Use ${usable.join(" or ")}.`] : [];
	};
	const sentences = mark.split(/(?<=\.)\s+/);
	return sentences.flatMap(usablePart).join(" ") || NO_ADVICE;
}
