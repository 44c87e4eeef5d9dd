// The parts of JavaScript and of semver that a condition can be evaluated with. All are pure.
import { createRequire } from "node:module";

// biome-ignore lint/suspicious/noExplicitAny: they take whatever the extension's code gives them, as JavaScript does.
type Operation = (...operands: any[]) => unknown;

const OPERATORS: Record<string, Operation> = {
	"unary !": (a) => !a,
	"unary -": (a) => -a,
	"unary +": (a) => +a,
	"unary typeof": (a) => typeof a,
	"===": (a, b) => a === b,
	"!==": (a, b) => a !== b,
	// biome-ignore-start lint/suspicious/noDoubleEquals: these are the extension's operators.
	"==": (a, b) => a == b,
	"!=": (a, b) => a != b,
	// biome-ignore-end lint/suspicious/noDoubleEquals: as above.
	"<": (a, b) => a < b,
	"<=": (a, b) => a <= b,
	">": (a, b) => a > b,
	">=": (a, b) => a >= b,
	"+": (a, b) => a + b,
	"-": (a, b) => a - b,
	"*": (a, b) => a * b,
	list: (...elements) => elements,
	template: (...parts) => parts.map(String).join(""),
	RegExp: (pattern, flags) => new RegExp(pattern, flags),
	Boolean,
	Number,
	String,
	parseInt,
	parseFloat,
	isNaN,
	"Number.parseInt": parseInt,
	"Number.parseFloat": parseFloat,
	"Number.isNaN": Number.isNaN,
	"Number.isFinite": Number.isFinite,
	"Number.isInteger": Number.isInteger,
	"Math.max": Math.max,
	"Math.min": Math.min,
	"Array.isArray": Array.isArray,
};

const METHODS =
	"at endsWith exec includes indexOf join localeCompare match replace slice split startsWith test toLowerCase trim";
const SEMVER = "compare eq gt gte lt lte major minor patch satisfies valid";

const OPERATIONS = new Map<string, Operation>([
	...Object.entries(OPERATORS),
	...METHODS.split(" ").map((name): [string, Operation] => [`.${name}`, (self, ...rest) => self?.[name](...rest)]),
	...SEMVER.split(" ").map((name): [string, Operation] => [
		`semver.${name}`,
		(...operands) => createRequire(import.meta.url)(`semver/functions/${name}.js`)(...operands),
	]),
]);

export function operationNamed(name: string): Operation | undefined {
	return OPERATIONS.get(name);
}
