// Small helpers for the words of a message.

export function count(amount: number, noun: string): string {
	return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function shorten(text: string, limit: number): string {
	return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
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
