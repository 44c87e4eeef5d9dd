import { sep } from "node:path";

export function isInNodeModules(path: string): boolean {
	return path.includes(`${sep}node_modules${sep}`);
}
