// Small helpers for the words of a message.

export function count(amount: number, noun: string): string {
	return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** A list that stays short however many names there are. */
export function someOf(names: string[], most = 3): string {
	return names.length <= most + 1
		? names.join(", ")
		: `${names.slice(0, most).join(", ")} and ${names.length - most} more`;
}

export function shorten(text: string, limit: number): string {
	return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
}

/** As `shorten`, but it cuts no word, and so no path, in two. */
export function shortenAtWord(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const end = text.lastIndexOf(" ", limit - 2);
	return end > 0 ? `${text.slice(0, end)} …` : shorten(text, limit);
}

/** Shows control and text-direction characters as escapes, so that foreign text cannot drive a terminal. */
export function inert(text: string): string {
	return text.replace(/(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
		return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
	});
}

export function oneLine(text: string): string {
	return inert(text.replace(/\s+/g, " ").trim());
}

/** Quotes foreign text for a command that the user may paste into a shell. */
export function shellWord(text: string): string {
	return /^[\w@./:+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function escapeRegExp(text: string): string {
	return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** `select` of `ctx.ui.select`. */
export function lastName(path: string): string {
	return path.slice(path.lastIndexOf(".") + 1);
}
