// Checks a registry against its schema and against the rules that a schema cannot state.

import { createRequire } from "node:module";
import { posix } from "node:path";
import type { ErrorObject, ValidateFunction } from "ajv";
import validRange from "semver/ranges/valid.js";
import { CODES } from "../../model/codes/index.ts";
import { type Contract, isRegistered, REGISTERED_KINDS, splitCapability } from "../../model/contract.ts";
import { ownFile } from "../../platform/self.ts";
import { didYouMean } from "../../util/spelling.ts";
import { shorten } from "../../util/text.ts";

export type Path = (string | number)[];

export interface Problem {
	path: Path;
	message: string;
}

export function problemsIn(value: unknown): Problem[] {
	const version = (value as { schemaVersion?: unknown } | null)?.schemaVersion;
	if (typeof version === "number" && version > 1)
		return [{ path: ["schemaVersion"], message: `Format ${version} is from a newer pi-contract-doctor. Upgrade it.` }];
	const validate = createRequire(import.meta.url)(ownFile("dist/validate-contracts.cjs")) as ValidateFunction<{
		piRange?: string;
		extensions: Contract[];
	}>;
	if (!validate(value)) return (validate.errors ?? []).flatMap(explain);
	const inContracts = value.extensions.flatMap((contract, index) =>
		contractProblems(contract).map(({ path, message }) => ({ path: ["extensions", index, ...path], message })),
	);
	return [...rangeProblems(value.piRange, ["piRange"]), ...inContracts, ...repeats(value.extensions)];
}

/** Of two contracts for one extension, one would never be checked. */
function* repeats(contracts: Contract[]): Iterable<Problem> {
	const ids = new Set<string>();
	const idsByPlace = new Map<string, string>();
	for (const [index, { id, entry, package: source }] of contracts.entries()) {
		if (ids.has(id))
			yield { path: ["extensions", index, "id"], message: `"${id}" is the id of an earlier contract too.` };
		ids.add(id);
		const place = entry ? posix.join(entry.replaceAll("\\", "/"), ".") : source;
		if (!place) continue;
		if (idsByPlace.has(place))
			yield {
				path: ["extensions", index, entry ? "entry" : "package"],
				message: `The contract "${idsByPlace.get(place)}" covers it already. Merge the two.`,
			};
		idsByPlace.set(place, id);
	}
}

function sentence(...parts: (string | undefined)[]): string {
	return parts.filter(Boolean).join(" ");
}

function explain({ keyword, instancePath, params, data, parentSchema, message }: ErrorObject): Problem[] {
	const path = instancePath
		.split("/")
		.slice(1)
		.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
	const given = shorten(JSON.stringify(data), 60);
	const fields = Object.keys(parentSchema?.properties ?? {});
	switch (keyword) {
		case "additionalProperties":
			return [
				{
					path: [...path, params.additionalProperty],
					message: sentence(
						"No such field.",
						didYouMean(params.additionalProperty, fields) ?? `The fields are ${fields.join(", ")}.`,
					),
				},
			];
		case "required": {
			// A misspelt field is reported once, as unknown.
			const isMisspelt = Object.keys(data as object).some(
				(key) => !fields.includes(key) && didYouMean(key, [params.missingProperty]),
			);
			return isMisspelt ? [] : [{ path, message: `The field "${params.missingProperty}" is missing.` }];
		}
		case "enum":
			return [
				{
					path,
					message: sentence(
						`${given} is not one of ${params.allowedValues.join(", ")}.`,
						didYouMean(String(data), params.allowedValues),
					),
				},
			];
		case "const":
			return [{ path, message: `${given} must be ${params.allowedValue}.` }];
		case "pattern":
			return [{ path, message: `${given} must be ${parentSchema?.description}.` }];
		default:
			return [
				{
					path,
					message: `${given} ${message?.replace(/be (?=[aeiou])/, "be an ").replace(/be (?=string)/, "be a ")}.`,
				},
			];
	}
}

function rangeProblems(range: string | undefined, path: Path): Problem[] {
	return range === undefined || (range.trim() && validRange(range))
		? []
		: [{ path, message: `"${range}" is not a version range. Write one such as ">=1.0.0 <2.0.0".` }];
}

function contractProblems(contract: Contract): Problem[] {
	const problems = rangeProblems(contract.piRange, ["piRange"]);
	if (!contract.id.trim()) problems.push({ path: ["id"], message: "It must not be empty." });
	if (!contract.entry === !contract.package) problems.push({ path: [], message: 'Give either "entry" or "package".' });
	if (contract.package && !/^(npm|git|https?|ssh):/.test(contract.package)) {
		problems.push({
			path: ["package"],
			message: `Name it as pi's settings do. Did you mean "npm:${contract.package}"?`,
		});
	}
	for (const [index, { code }] of (contract.ignore ?? []).entries()) {
		if (!Object.hasOwn(CODES, code))
			problems.push({
				path: ["ignore", index, "code"],
				message: sentence(`"${code}" is not a finding code.`, didYouMean(code, Object.keys(CODES))),
			});
	}
	// As a logical capability, "Tool:x" would never be compared with anything.
	for (const [index, capability] of (contract.provides ?? []).entries()) {
		const [kind, name] = splitCapability(capability);
		const meant = !isRegistered(capability) && REGISTERED_KINDS.find((known) => known === kind.trim().toLowerCase());
		if (meant) problems.push({ path: ["provides", index], message: `Did you mean "${meant}:${name}"?` });
	}
	return problems;
}
