// Removes secrets and home paths from text that leaves the machine, for a model or for an issue.
import { homedir } from "node:os";
import { escapeRegExp } from "../util/text.ts";

const REMOVED = "[redacted]";
const SECRET_NAME = "(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|key|auth|authorization|cookie)";
/** As above, less the words that ordinary code and messages are full of. */
const SURELY_SECRET_NAME = "(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret)[_ -]?key)";
const SHORTEST_SECRET = 6;

/** The first group of each pattern is kept, and the rest of the match is removed. */
const SECRETS = [
	/()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
	// Tokens that their issuers mark with a prefix.
	/()\b(?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|sk-|xai-|gsk_|xox[a-z]-|AIza|ya29\.)[\w.-]{8,}/g,
	/()\b(?:(?:npm|hf)_[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{12,}|eyJ[\w-]{8,}\.[\w.-]+)/g,
	// The user and password of a URL, and a secret in its query.
	/(:\/\/)[^\s/]+(?=@)/g,
	new RegExp(`([?&][\\w-]{0,40}(?:${SECRET_NAME}|sig|signature)=)[^\\s&"'\`]+`, "gi"),
	/(\b(?:Bearer|Basic) +)(?=[\w.~+/-]*[\d=A-Z_-])(?![A-Z][a-z]+\b)[\w.~+/=-]{8,}/g,
	// `password: "…"`, `API_KEY=…` and `token: abc123`, but not `token = await read()`.
	new RegExp(
		`((?:${SURELY_SECRET_NAME}|pwd|authorization|cookie)["']?(?:: *string)? *[:=]+ *(["'\`]))(?:(?!\\2).)+`,
		"gi",
	),
	new RegExp(`(${SURELY_SECRET_NAME}=)[^\\s"'\`=>&][^\\s"'\`&]*`, "gi"),
	new RegExp(`(${SURELY_SECRET_NAME}(?: is |: *| = | ))(?=[^\\s"'\`(]*\\d)[^\\s"'\`(]{${SHORTEST_SECRET},}`, "gi"),
];

export function redact(text: string): string {
	let clean = text;
	for (const value of secretsInEnvironment()) clean = clean.replaceAll(value, REMOVED);
	for (const pattern of SECRETS) clean = clean.replace(pattern, `$1${REMOVED}`);
	return withoutHome(clean).replace(/[A-Za-z0-9+]{24,}/g, (word) => (looksRandom(word) ? REMOVED : word));
}

/** A copy of plain data, with every string in it redacted. */
export function redactAll<T>(data: T): T {
	return JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === "string" ? redact(value) : value));
}

let environmentSecrets: string[] | undefined;

function secretsInEnvironment(): string[] {
	const isSecretName = new RegExp(`(?:${SECRET_NAME}|_pass|_pat)(?:_|$)`, "i");
	environmentSecrets ??= Object.entries(process.env)
		.filter(([name]) => isSecretName.test(name) && !/^(OLD)?PWD$|_(SOCK|FILE|PATH|DIR)$/.test(name))
		.map(([, value = ""]) => value)
		.filter((value) => value.length >= SHORTEST_SECRET)
		.sort((a, b) => b.length - a.length);
	return environmentSecrets;
}

/** A long name in code seldom has digits in several places. */
function looksRandom(word: string): boolean {
	return (word.match(/\d+/g) ?? []).length >= 3;
}

function withoutHome(text: string): string {
	const home = homedir();
	const withoutOwn = home.length > 1 ? text.replace(new RegExp(`${escapeRegExp(home)}(?![\\w-])`, "g"), "~") : text;
	return withoutOwn.replace(/(?<![\w~])(?:\/home\/|\/Users\/|[A-Z]:[\\/]+Users[\\/]+)[^\s\\/:"'`]+/g, "~");
}
