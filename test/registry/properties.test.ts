// Properties of the contract graph and of registry edits.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { requirements } from "../../src/checks/contract/requirements.ts";
import { RegistryText } from "../../src/inputs/registry/edit.ts";
import { parseRegistry } from "../../src/inputs/registry/read.ts";

const SEEDED = { seed: 1, numRuns: 300 };

/** Node `n` provides `core:n`. It may require a node that does not exist, and may be broken. */
const graphs = fc.array(fc.record({ needs: fc.uniqueArray(fc.nat(7), { maxLength: 3 }), isBroken: fc.boolean() }), {
	maxLength: 7,
});

function faultsIn(graph) {
	const registry = { owner: "project", contracts: [], locate: () => undefined };
	const extensions = graph.map(({ needs }, index) => ({
		id: String(index),
		contract: { registry, index, provides: [`core:${index}`], requires: needs.map((node) => `core:${node}`) },
	}));
	const broken = new Set(extensions.filter((_, index) => graph[index].isBroken));
	return [...requirements(extensions, broken, () => false)].map(([extension, fault]) => ({
		id: extension?.id,
		...fault,
	}));
}

function reachedFrom(graph, start) {
	const others = (node) => graph[node]?.needs.filter((other) => other !== node) ?? [];
	const reached = new Set(others(start));
	for (const node of reached) for (const other of others(node)) reached.add(other);
	return [...reached];
}

test("an extension is ruled out exactly when it reaches one that is broken or absent", () => {
	const property = fc.property(graphs, (graph) => {
		const faults = faultsIn(graph);
		for (const node of graph.keys()) {
			assert.equal(
				faults.some(({ id, code }) => id === String(node) && code === "requirement-unmet"),
				reachedFrom(graph, node).some((other) => graph[other]?.isBroken ?? true),
			);
		}
	});
	fc.assert(property, SEEDED);
});

test("a cycle is reported exactly when there is one, along real requirements", () => {
	const property = fc.property(graphs, (graph) => {
		const cycles = faultsIn(graph).filter(({ code }) => code === "requirement-cycle");
		assert.equal(
			cycles.length > 0,
			graph.some((_, node) => reachedFrom(graph, node).includes(node)),
		);
		for (const path of cycles.map(({ symbol }) => symbol.split(" -> ").map(Number))) {
			assert.equal(path[0], path.at(-1));
			assert.ok(path.slice(1).every((node, step) => graph[path[step]].needs.includes(node)));
		}
	});
	fc.assert(property, SEEDED);
});

const capabilities = fc.uniqueArray(fc.constantFrom("tool:a", "tool:b", 'tool:"],', "core://c", "core:日本$&"));
const contractNumbered = (number, provides) => ({
	id: `e${number}`,
	entry: `${number}.ts`,
	failureMode: "fatal",
	provides,
});

/** Writes a value with a gap after every token, and perhaps with trailing commas. */
function scatter(value, gap, trailing) {
	if (typeof value !== "object") return JSON.stringify(value) + gap();
	const isList = Array.isArray(value);
	const items = Object.entries(value).map(
		([key, item]) => (isList ? "" : `"${key}":${gap()}`) + scatter(item, gap, trailing),
	);
	const body = items.map((item, index) => (trailing || index < items.length - 1 ? `${item},${gap()}` : item)).join("");
	return (isList ? `[${gap()}${body}]` : `{${gap()}${body}}`) + gap();
}

test("edits give the intended contracts, and keep comments and line ends", () => {
	const gaps = fc.array(fc.constantFrom("", " ", "\n", "\n\t\t", " /* a, ] */", " // b, }\n"), {
		minLength: 1,
		maxLength: 9,
	});
	const edits = fc.array(fc.tuple(fc.constantFrom("add", "remove", "list", "set"), fc.nat(), capabilities), {
		maxLength: 5,
	});
	const property = fc.property(
		fc.array(capabilities, { maxLength: 3 }),
		gaps,
		fc.boolean(),
		fc.boolean(),
		edits,
		(lists, spaces, trailing, isCrlf, steps) => {
			const contracts = lists.map((provides, number) => contractNumbered(number, provides));
			let turn = 0;
			const lines = `${scatter({ schemaVersion: 1, extensions: contracts }, () => spaces[turn++ % spaces.length], trailing)}\n`;
			const file = new RegistryText(isCrlf ? lines.replaceAll("\n", "\r\n") : lines);
			for (const [step, [kind, pick, provides]] of steps.entries()) {
				const index = pick % contracts.length;
				const contract = contracts[index];
				if (kind === "add" || !contract) {
					contracts.push(contractNumbered(10 + step, provides));
					file.add(contracts.at(-1));
				} else if (kind === "remove") {
					contracts.splice(index, 1);
					file.remove(index);
				} else if (kind === "set") {
					contract.contractVersion = step;
					file.set(index, "contractVersion", step);
				} else {
					contract.provides = [
						...new Set([...contract.provides.filter((name) => provides.includes(name)), ...provides]),
					];
					file.setList(index, "provides", provides);
				}
			}
			assert.deepEqual(parseRegistry(file.text, "c.json", "project").contracts, contracts);
			assert.doesNotMatch(file.text, isCrlf ? /(?<!\r)\n/ : /\r/);
			// Only the comments inside a removed contract go with it.
			const comments = (text) => text.match(/\/\* a, ] \*\/|\/\/ b, }/g);
			if (!steps.some(([kind]) => kind === "remove")) assert.deepEqual(comments(file.text), comments(lines));
		},
	);
	fc.assert(property, SEEDED);
});
