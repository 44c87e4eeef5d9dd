// The reasons not to make a repair that is right in itself.
import lt from "semver/functions/lt.js";
import minVersion from "semver/ranges/min-version.js";
import type { Examined } from "../../model/extension.ts";
import { packageFolderOf } from "../../pi/migrations/migrate.ts";
import { isInside } from "../../platform/files.ts";

/** An installed package may be repaired only on its own behalf, for a copy of it. `users` reach the file. */
export function foreignFile(file: string, { package: own }: Examined, users: Examined[]): string | undefined {
	const isOwn = own?.installed
		? isInside(own.root, file) && packageFolderOf(file) === packageFolderOf(own.root)
		: !packageFolderOf(file) && !users.some((user) => user.package?.installed);
	return isOwn ? undefined : "The file belongs to an installed package.";
}

export function tooWideRange(users: Examined[], worksFrom: string): string | undefined {
	const [range] = users.flatMap(({ contract }) => {
		const declared = [contract?.piRange, contract?.registry.piRange].filter((range) => range !== undefined);
		return declared.every((range) => lt(minVersion(range) ?? worksFrom, worksFrom)) ? declared : [];
	});
	return (
		range &&
		`The new code needs pi ${worksFrom}, and the contract's piRange is ${range}. Raise it to >=${worksFrom} first.`
	);
}
