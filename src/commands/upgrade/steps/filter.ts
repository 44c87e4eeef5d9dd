// Switches extensions off with pi's own filters. The package stays installed, with its skills and prompts.
import { editSettings, listsSource, type SettingsEdit, sourceOf } from "../../../inputs/settings.ts";
import type { FilterStep, StepKind } from "./step.ts";

export const filterStep: StepKind<FilterStep> = {
	describe: ({ source, patterns }) =>
		`${source ?? patterns.map((pattern) => pattern.slice(1)).join(", ")}, switched on`,
	apply: (step) => editFilters(step, (filters) => [...filters, ...step.patterns]),
	isEditedSince: ({ file, source }) => source !== undefined && !listsSource(file, [source]),
	revert: (step) => editFilters(step, (filters) => filters.filter((filter) => !step.patterns.includes(filter))),
};

/** A list that becomes empty is removed: for a package, an empty one would switch everything off. */
function editFilters({ file, source }: FilterStep, change: (filters: string[]) => string[]): Promise<void> {
	const editOf = (path: SettingsEdit[0], filters: string[] = []): SettingsEdit | undefined => {
		const changed = change(filters);
		return changed.length === filters.length ? undefined : [path, changed.length > 0 ? changed : undefined];
	};
	return editSettings(file, ({ extensions, packages = [] }) => {
		if (source === undefined) return editOf(["extensions"], extensions);
		const index = packages.findIndex((entry) => sourceOf(entry) === source);
		const found = packages[index];
		if (found === undefined) return undefined;
		const entry = typeof found === "string" ? { source } : found;
		const edit = editOf(["packages", index, "extensions"], entry.extensions);
		if (!edit) return undefined;
		const filtered = { ...entry, extensions: edit[1] };
		const isPlain = Object.values(filtered).filter((value) => value !== undefined).length === 1;
		return [["packages", index], isPlain ? source : filtered];
	});
}
