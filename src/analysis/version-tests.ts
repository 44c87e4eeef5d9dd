// Finds the conditions that depend on pi's version. They are there to pick the right API.
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import { type Flow, piTypesIn } from "./flow.ts";
import { Fuel, Value } from "./graph.ts";
import { constantString } from "./imports.ts";
import { namesInPattern } from "./scopes.ts";
import { argumentsOf, headOf, operatorOf, type Syntax, stringValue } from "./syntax.ts";

const RELEASE = /^[<>=^~\s]*(\d+\.\d+\.\d+)$/;

/** Every expression that holds pi's `VERSION` export, or something computed from it. */
export function placesOfVersion(flow: Flow): Set<Syntax> {
	const marker = new Value("marker", undefined, "", Fuel.Full);
	for (const { node, name, receiver } of flow.accesses.values()) {
		if (name === "VERSION" && piTypesIn(receiver).some((type) => type.startsWith("module:")))
			flow.add(flow.slot(node), marker);
	}
	const places = new Set<Syntax>();
	// The list of holders grows while it is walked.
	for (const { node } of marker.holders) {
		if (node) places.add(node);
		for (const derived of node ? computedFrom(node) : []) flow.add(flow.slot(derived), marker);
		flow.settle();
	}
	return places;
}

/** Text that only contains the version, such as a user agent, decides nothing. */
function computedFrom(node: Syntax): Syntax[] {
	const { parent } = node;
	if (node.kind === "array_pattern" || node.kind === "object_pattern") return namesInPattern(node);
	if (parent?.kind === "arguments") return parent.parent ? [parent.parent] : [];
	const isOperand = parent?.kind === "unary_expression" || parent?.kind === "binary_expression";
	return parent && ((isOperand && operatorOf(parent) !== "+") || headOf(parent) === node) ? [parent] : [];
}

/** The release numbers that a comparison or a call is given. */
function releasesNamedIn(test: Syntax): string[] {
	const operands = test.kind === "call_expression" ? argumentsOf(test) : test.children;
	return operands.flatMap((operand) => {
		const release = RELEASE.exec(stringValue(constantString(operand)) ?? "")?.[1];
		if (release) return valid(release) ? [release] : [];
		return /^(unary|binary|parenthesized|call)_expression$/.test(operand.kind) ? releasesNamedIn(operand) : [];
	});
}

/** However the code got hold of the version, ordering it against a release number picks an API. */
export function comparesReleases(test: Syntax): boolean {
	const isOrdering = test.kind === "call_expression" || /^[<>]=?$/.test(operatorOf(test) ?? "");
	return isOrdering && test.end - test.start < 200 && releasesNamedIn(test).length > 0;
}

/** Whether a test can only ask for a release that this pi has reached. */
export function isMetBy(test: Syntax, version: string): boolean {
	const releases = releasesNamedIn(test);
	return releases.length > 0 && !releases.some((release) => gt(release, version));
}
