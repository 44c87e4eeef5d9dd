// A tool or a provider that pi's loader accepts, and that fails when a model meets it.
import { splitCapability } from "../../model/contract.ts";
import type { Examined, Flaw } from "../../model/extension.ts";
import type { Fault } from "../../model/finding.ts";
import { groupBy } from "../../util/lists.ts";
import { type Charged, locateRegistration, type SetUp } from "../input.ts";
import { bySeverity } from "./same-cause.ts";

type Wording = Pick<Fault, "code" | "severity" | "message" | "advice">;

const WORDINGS: Record<Flaw["kind"], (name: string, flaw: Flaw) => Wording> = {
	"no-execute": (name) => ({
		code: "invalid-tool",
		severity: "error",
		message: `The tool ${name} has no execute function, so every call of it fails.`,
		advice: "Add `async execute(toolCallId, params, signal, onUpdate, ctx)`.",
	}),
	"no-parameters": (name) => ({
		code: "invalid-tool",
		severity: "error",
		message: `The tool ${name} has no parameters schema, so pi fails when it offers the tool or the model calls it.`,
		advice: "Add `parameters`, which is `Type.Object({})` for a tool that takes nothing.",
	}),
	"odd-name": (name) => ({
		code: "unportable-schema",
		severity: "warning",
		message: `pi sends the tool name "${name}" as it is. Providers that restrict names refuse every request while the tool is active.`,
		advice: "Use at most 64 letters, digits, hyphens and underscores.",
	}),
	"root-not-object": (name) => ({
		code: "unportable-schema",
		severity: "warning",
		message: `The parameters of the tool ${name} are not of type "object". Providers that require it refuse every request while the tool is active.`,
		advice: "Use one Type.Object at the root, with optional properties for the alternatives.",
	}),
	"untyped-enum": (name) => ({
		code: "unportable-schema",
		severity: "note",
		message: `The parameters of the tool ${name} have an enum without a type, which some providers refuse.`,
		advice: 'Use StringEnum from pi-ai, or add `type: "string"`.',
	}),
	"pattern-properties": (name) => ({
		code: "unportable-schema",
		severity: "note",
		message: `The parameters of the tool ${name} use patternProperties, as Type.Record does, which some providers refuse.`,
		advice: "Use `Type.Object({}, { additionalProperties: … })`.",
	}),
	"unknown-api": (name, { api }) => ({
		code: "unknown-provider-api",
		severity: "error",
		message: `The provider ${name} has models with the api "${api}", which nothing implements. Every request to them fails.`,
		advice: 'Name one of pi\'s APIs, such as "openai-completions", or give the provider this api and a streamSimple.',
	}),
};

export function* registrationFlaw({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const faults = (extension.loads ?? []).flatMap(({ flaws = [] }) => flaws.map((flaw) => describe(extension, flaw)));
		for (const group of groupBy(faults, ({ code, symbol }) => `${code} ${symbol}`).values()) {
			const [worst] = group.toSorted(bySeverity) as [Fault];
			const joined = (field: "message" | "advice"): string =>
				[...new Set(group.map((fault) => fault[field]))].join(" ");
			yield [extension, { ...worst, message: joined("message"), advice: joined("advice") }];
		}
	}
}

function describe(extension: Examined, flaw: Flaw): Fault {
	const { capability } = flaw;
	const wording = WORDINGS[flaw.kind](splitCapability(capability)[1], flaw);
	return {
		...wording,
		severity: flaw.kind === "unknown-api" && mayImplementLater(extension) ? "warning" : wording.severity,
		evidence: "observed",
		symbol: capability,
		affects: [capability],
		location: locateRegistration(extension, capability),
	};
}

function mayImplementLater({ sources }: Examined): boolean {
	return sources.some(
		({ uses, registrations }) =>
			uses.some((name) => name.endsWith("registerApiProvider")) ||
			registrations.some(({ capability, isLate }) => isLate && capability.startsWith("provider:")),
	);
}
