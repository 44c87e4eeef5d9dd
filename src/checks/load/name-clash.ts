// Two extensions, or an extension and pi, that claim one name.
import { splitCapability } from "../../model/contract.ts";
import { type Examined, failureModeOf, registrationsOf } from "../../model/extension.ts";
import type { Fault } from "../../model/finding.ts";
import { groupBy } from "../../util/lists.ts";
import { type Charged, locateRegistration, type SetUp } from "../input.ts";

type Clash = Pick<Fault, "code" | "severity" | "message" | "advice">;

/** pi takes no notice of case or of the order of modifiers when a key is pressed. */
function normalise(capability: string): string {
	const [kind, name] = splitCapability(capability);
	return kind === "shortcut" ? `${kind}:${name.toLowerCase().split("+").sort().join("+")}` : capability;
}

export function* nameClash({ extensions, builtIns }: SetUp, unfit: ReadonlySet<Examined>): Iterable<Charged> {
	const claims = extensions.flatMap((extension) =>
		(extension.loads ?? []).flatMap((load) =>
			load.failure ? [] : [...new Set(load.registrations)].map((capability) => ({ extension, capability })),
		),
	);
	const charge = (extension: Examined, capability: string, clash: Clash): Charged => {
		return [
			extension,
			{ ...clash, evidence: "observed", symbol: capability, location: locateRegistration(extension, capability) },
		];
	};
	// pi blames the later one. We keep a core extension, and blame one that is left out anyway.
	const weight = ({ extension }: { extension: Examined }): number =>
		failureModeOf(extension) === "fatal" ? 2 : unfit.has(extension) ? 0 : 1;
	const rivals = groupBy(
		claims,
		({ extension, capability }) => `${extension.entries[0]?.apart} ${normalise(capability)}`,
	);
	for (const group of rivals.values()) {
		const [keeper, ...others] = group.toSorted((a, b) => weight(b) - weight(a));
		for (const { extension, capability } of others) {
			const clash = keeper && clashWithExtension(capability, keeper.extension.id);
			if (clash) yield charge(extension, capability, clash);
		}
	}
	const [reserved, bound] = [actionsByShortcut(builtIns.reservedKeys), actionsByShortcut(builtIns.keys)];
	for (const extension of extensions) {
		for (const capability of registrationsOf(extension)) {
			const [kind, name] = splitCapability(capability);
			const action = reserved.get(normalise(capability));
			if (kind === "command" && builtIns.commands.includes(name)) {
				yield charge(extension, capability, {
					code: "shadowed-command",
					severity: "warning",
					message: `/${name} is one of pi's own commands, so typing it never reaches the extension.`,
					advice: "Rename the command.",
				});
			} else if (action) {
				yield charge(extension, capability, {
					code: "shortcut-clash",
					severity: "warning",
					message: `pi keeps ${name} for ${action}, and skips the extension's shortcut.`,
					advice: "Choose another key.",
				});
			} else if (bound.has(normalise(capability))) {
				yield charge(extension, capability, {
					code: "shortcut-clash",
					severity: "warning",
					message: `It takes ${name} from pi's ${bound.get(normalise(capability))}, and pi warns of that at every start.`,
					advice: "Choose another key, or move pi's action in keybindings.json.",
				});
			}
		}
	}
}

function actionsByShortcut(bindings: string[] = []): Map<string, string | undefined> {
	return new Map(bindings.map((entry) => [normalise(`shortcut:${entry.split(" ")[1]}`), entry.split(" ")[0]]));
}

function clashWithExtension(capability: string, other: string): Clash | undefined {
	const [kind, name] = splitCapability(capability);
	const advice = `Rename one of them, or remove one of the two extensions.`;
	switch (kind) {
		case "event":
			return undefined;
		case "command":
			return {
				code: "duplicate-command",
				severity: "warning",
				message: `${other} registers /${name} too. pi renames them to /${name}:1 and /${name}:2.`,
				advice,
			};
		case "shortcut":
			return {
				code: "shortcut-clash",
				severity: "warning",
				message: `${other} registers ${name} too. Only the later one works.`,
				advice,
			};
		case "provider":
			return {
				code: "duplicate-registration",
				severity: "warning",
				message: `${other} registers the provider ${name} too. The later one overrides the earlier.`,
				advice,
			};
		default:
			return {
				code: "duplicate-registration",
				severity: "error",
				message: `${other} registers the ${kind === "mcp" ? "MCP server" : kind} ${name} too, so pi stops at start-up.`,
				advice,
			};
	}
}
