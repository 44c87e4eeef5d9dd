// Keeps secrets out of all that the doctor prints, stores or sends.
import { remember } from "./lists.ts";
import { escapeRegExp } from "./text.ts";

const REMOVED = "[redacted]";
/** Stands for one character of a secret. Unicode reserves it, so no real text has it. */
const HIDDEN = "\uffff";
const SHORTEST_SECRET = 6;
/** The fields of a report that can quote an extension, its source, or a program's output. */
const QUOTING_FIELDS = [
	"message",
	"advice",
	"reason",
	"symbol",
	"before",
	"after",
	"diff",
	"repository",
	"cause",
	"search",
];

const SECRET_NAME = "(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|key|auth|authorization|cookie)";
/** As above, less the words that ordinary code and messages are full of. */
const SURELY_SECRET_NAME = "(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret)[_ -]?key)";
const ASSIGNED = `["']?(?:: *string)? *[:=]+\\s*`;

/** The first group of each pattern leads up to a secret, and the rest of the match is the secret. */
const PATTERNS = [
	/()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
	// A line from the middle of such a key.
	/(^[ \t"'`+-]{0,80})(?=[^\n]*\d)(?=[^\n]*[A-Z])[A-Za-z0-9+/]{60,}=*(?=(?:\\n)?["'`,;+ \r]*$)/gm,
	// Tokens that their issuers mark with a prefix.
	/()\b(?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|sk-|gsk_|xox[a-z]-|AIza|ya29\.)[\w.-]{7,}[\w-]/g,
	/()\b(?:(?:npm_|hf_|xai-)[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{12,}|eyJ[\w-]{8,}\.[\w.-]+)/g,
	// The user and password of a URL, and a secret in its query.
	/(:\/\/)(?!git@)[^\s/]+(?=@)/g,
	new RegExp(`([?&][\\w-]{0,40}(?:${SECRET_NAME}|sig|signature)=)[^\\s&"'\`]+`, "gi"),
	/(\b(?:Bearer|Basic) +)(?=[\w.~+/-]*[\d=A-Z_-])(?![A-Z][a-z]+\b)[\w.~+/=-]{8,}/g,
	// `password: "…"`, `API_KEY=…` and `token: abc123`, but not `token = await read()`.
	new RegExp(`((?:${SURELY_SECRET_NAME}|pwd|authorization|cookie)${ASSIGNED}(["'\`]))(?:(?!\\2).)+`, "gi"),
	new RegExp(`(${SECRET_NAME}${ASSIGNED}["'\`])(?=[\\w./=-]*\\d)[\\w./=-]{12,}`, "gi"),
	new RegExp(`(${SURELY_SECRET_NAME}=)[^\\s"'\`=>&][^\\s"'\`&]*`, "gi"),
	new RegExp(
		`(${SURELY_SECRET_NAME}(?: is |: *| = | ))(?=[^\\s"'\`(]{0,100}\\d)[^\\s"'\`(]{${SHORTEST_SECRET},}`,
		"gi",
	),
];

/** `MY_API_KEY`, `$KEY` or `Bearer ${key}`: it says where a secret is kept, and a finding may be about just that. */
const REFERENCE = /^(?:[A-Z]+(?:_[A-Z]+)+|\$[A-Z_][A-Z\d_]*|(?:\w+ )?\$\{[^}]*\})$/;
/** A file's path and a commit's hash come first, so that the random words in them are passed over. */
const LONG_WORD =
	/(?<![^\s"'`(])(?:~|\.{0,2}|[A-Z]:|file:\/\/)[\\/][\w.@+-]+[\\/]\S*|[@#][\da-f]{40}\b|([A-Za-z0-9+]{24,})/g;

export function redact(text: string): string {
	return unmask(mask(text));
}

/** A copy of a report, or of a part of one, with every field redacted that can quote foreign text. */
export function withoutSecrets<T extends object>(data: T): T {
	// Findings of one kind share their words.
	const redacted = new Map<string, string>();
	const replacer = (field: string, value: unknown): unknown =>
		typeof value === "string" && QUOTING_FIELDS.includes(field)
			? remember(redacted, value, () => redact(value))
			: value;
	return JSON.parse(JSON.stringify(data, replacer));
}

/** Hides the secrets and keeps every column, so that the text can be cut afterwards. Half a secret looks like none. */
export function mask(text: string): string {
	const found = [...secretsIn(text)];
	if (found.length === 0) return text;
	const units = text.split("");
	for (const [start, { length }] of found) units.fill(HIDDEN, start, start + length);
	return units.map((unit, index) => (text[index] === "\n" ? "\n" : unit)).join("");
}

/** Words what `mask` has hidden. */
export function unmask(masked: string): string {
	return masked.replace(new RegExp(`${HIDDEN}+`, "g"), REMOVED);
}

/** The values of the variables whose names say that they are secret. */
export function secretsInEnvironment(): string[] {
	const isSecretName = new RegExp(`(?:${SECRET_NAME}|_pass|_pat)s?(?:_|$)`, "i");
	const namesAPlace = /^(OLD)?PWD$|_(SOCK|FILE|PATH|DIR)$/;
	return Object.keys(process.env)
		.filter((name) => isSecretName.test(name) && !namesAPlace.test(name))
		.flatMap((name) => process.env[name]?.split(/\r?\n/) ?? [])
		.map((value) => value.trim())
		.filter((value) => value.length >= SHORTEST_SECRET);
}

function* secretsIn(text: string): Iterable<[start: number, secret: string]> {
	if (text.length < SHORTEST_SECRET) return;
	for (const { 0: secret, index } of text.matchAll(environmentPattern())) yield [index, secret];
	for (const pattern of PATTERNS) {
		for (const { 0: match, 1: lead = "", index } of text.matchAll(pattern)) {
			const secret = match.slice(lead.length);
			if (!REFERENCE.test(secret) && !secret.startsWith(REMOVED)) yield [index + lead.length, secret];
		}
	}
	for (const { 1: word, index } of text.matchAll(LONG_WORD)) if (word && looksRandom(word)) yield [index, word];
}

let inEnvironment: RegExp | undefined;

/** Each value as it is, as a URL or JSON would hold it, and as the start that is left of it in a shortened message. */
function environmentPattern(): RegExp {
	const spellings = (value: string): string[] => [
		value,
		encodeURIComponent(value.toWellFormed()),
		JSON.stringify(value).slice(1, -1),
	];
	const cutShort = (value: string): string =>
		`${escapeRegExp(value.slice(0, SHORTEST_SECRET))}.{0,${value.length - SHORTEST_SECRET}}(?=…)`;
	if (!inEnvironment) {
		const values = secretsInEnvironment().sort((a, b) => b.length - a.length);
		const choices = [...values.flatMap(spellings).map(escapeRegExp), ...values.map(cutShort)];
		inEnvironment = new RegExp(choices.join("|") || "(?!)", "g");
	}
	return inEnvironment;
}

/** A long name in code seldom has digits in several places. */
function looksRandom(word: string): boolean {
	return (word.match(/\d+/g) ?? []).length >= 3;
}
