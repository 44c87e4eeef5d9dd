// What must not change a verdict: how the code is written, and which command asks.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { descendants } from "../../src/analysis/syntax/file.ts";
import { bindingOf } from "../../src/analysis/syntax/scopes.ts";
import { faultsAcross } from "../../src/engine/across-releases.ts";
import { parse } from "../../src/inputs/sources/parse.ts";
import { shippedHistory } from "../../src/inputs/surface/target.ts";
import { Disk } from "../../src/platform/disk.ts";
import { filesOf, SOURCE_SAMPLES } from "../support/samples.ts";
import { codesOf, Sandbox } from "../support/sandbox.ts";
import { faultsIn } from "../support/source.ts";

const insert = (at, text) => ({ start: at, end: at, text });
const statementsIn = (nodes) => nodes.flatMap((node) => (node.type === "BlockStatement" ? node.body : []));
const argumentsIn = (nodes) => nodes.flatMap((node) => (node.type === "CallExpression" ? node.arguments : []));

/** Its name stands nowhere but at its declaration and its uses: not in an export, nor as a key. */
function isFreeToRename(node) {
	const binding = node.type === "Identifier" && bindingOf(node);
	if (!binding || /^(Program|TSModuleBlock)$/.test(binding.scope.type) || binding.declarations[0] !== node)
		return false;
	return [...binding.declarations, ...binding.references].every(
		({ parent }) => !parent.shorthand && !parent.parent?.shorthand && parent.type !== "TSParameterProperty",
	);
}

/** Each gives the edits that it could make, in groups that belong together. */
const REWRITES = {
	comments: (nodes) => [
		...statementsIn(nodes).map(({ start }) => [insert(start, "// try { if (typeof pi.on) throw error; } catch\n")]),
		...argumentsIn(nodes).map(({ start }) => [insert(start, "/* ?.() */ ")]),
	],
	renames: (nodes) =>
		nodes.filter(isFreeToRename).map((node, index) => {
			const { declarations, references } = bindingOf(node);
			const text = `${["logError", "fallback", "isSupported", "x"][index % 4]}${index}`;
			return [...new Set([...declarations, ...references])].map(({ start }) => ({
				start,
				end: start + node.name.length,
				text,
			}));
		}),
	reformatting: (nodes) => [
		...statementsIn(nodes).map(({ start }) => [insert(start, "\r\n\r\n      ")]),
		...argumentsIn(nodes)
			.filter(({ type }) => type !== "SpreadElement")
			.map(({ start, end }) => [insert(start, "\n("), insert(end, ")\n")]),
	],
	"harmless statements": (nodes) =>
		statementsIn(nodes).map(({ start }, index) => [
			insert(start, index % 2 ? `const unused${index} = 1; ` : "void 0; "),
		]),
};

function rewritten(name, text, rewrite, picks) {
	const groups = rewrite(descendants(parse(name, text).program));
	const edits = groups.filter((_, index) => picks[index % picks.length]).flat();
	return edits
		.toSorted((a, b) => b.start - a.start)
		.reduce((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), text);
}

for (const [kind, rewrite] of Object.entries(REWRITES)) {
	test(`${kind} never change a verdict`, async () => {
		const picks = fc.array(fc.boolean(), { minLength: 1, maxLength: 5 }).filter((some) => some.includes(true));
		const property = fc.asyncProperty(fc.constantFrom(...SOURCE_SAMPLES), picks, async ({ sample, pi }, picks) => {
			const files = filesOf(sample);
			const changed = Object.entries(files).map(([name, text]) => [name, rewritten(name, text, rewrite, picks)]);
			assert.deepEqual(await faultsIn(Object.fromEntries(changed), pi), await faultsIn(files, pi));
		});
		const examples = SOURCE_SAMPLES.map((sample) => [sample, [true]]);
		await fc.assert(property, { seed: 11, examples, numRuns: examples.length + 60, endOnFailure: true });
	});
}

test("one summary says of every release what a fresh analysis for that release says", async () => {
	const versions = shippedHistory().releases.map(({ version }) => version);
	const property = fc.asyncProperty(fc.constantFrom(...SOURCE_SAMPLES), async ({ sample }) => {
		const files = filesOf(sample);
		const extension = { entries: [{ path: new Sandbox(files).path(Object.keys(files)[0]), enabled: true }] };
		const timeline = await faultsAcross({ disk: new Disk(), useCache: false }, extension, versions);
		for (const [index, version] of versions.entries())
			assert.deepEqual(codesOf(timeline[index]), await faultsIn(files, version), `${sample} on ${version}`);
	});
	await fc.assert(property, { seed: 11, numRuns: 10, endOnFailure: true });
});
