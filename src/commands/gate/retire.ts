// After `pi remove`, takes the package's contract out of the registry, so that its absence blocks nothing.
import { resolve } from "node:path";
import { registryAt, registryFile } from "../../engine/registries.ts";
import type { Setting } from "../../engine/setting.ts";
import { expandHome } from "../../inputs/host/trust.ts";
import { editRegistry } from "../../inputs/registry/edit.ts";
import { contractPath } from "../../inputs/registry/place.ts";
import type { Contract } from "../../model/contract.ts";
import { namesPackage } from "../../model/contracted-package.ts";
import { messageOf } from "../../model/errors.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import { oneLine } from "../../util/text.ts";
import type { PiArguments } from "./arguments.ts";

/** Resolves to one line for the user, if there was a contract. It never rejects: the removal is done. */
export async function retire(setting: Omit<Setting, "project">, args: PiArguments): Promise<string | undefined> {
	const owner = args.has("-l", "--local") ? "project" : "user";
	const file = registryFile(setting, owner);
	const isFor = (contract: Contract, source: string): boolean => {
		const path = contractPath(contract, file);
		return path ? isInside(resolve(setting.cwd, expandHome(source)), path) : namesPackage(contract, source);
	};
	try {
		const [registry] = await registryAt(setting, file, owner);
		const retired = [...(registry?.contracts ?? []).entries()].filter(([, contract]) =>
			args.operands.some((source) => isFor(contract, source)),
		);
		if (retired.length === 0) return undefined;
		editRegistry(file, (text) => {
			for (const [index] of retired.toReversed()) text.remove(index);
		});
		const ids = retired.map(([, { id }]) => id).join(", ");
		return oneLine(`Took the contract of ${ids} out of ${relativePath(setting.cwd, file)}.`);
	} catch (error) {
		return oneLine(`Its contract, if it has one, is still in the registry. ${messageOf(error)}`);
	}
}
