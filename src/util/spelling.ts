// "Did you mean".
import { distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
	let best: string | undefined;
	let bestDistance = Math.max(2, Math.floor(word.length / 4)) + 1;
	for (const candidate of candidates) {
		const apart = distance(word.toLowerCase(), candidate.toLowerCase());
		if (apart < bestDistance && apart < word.length) [best, bestDistance] = [candidate, apart];
	}
	return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
	const match = nearest(word, candidates);
	return match && `Did you mean "${match}"?`;
}
