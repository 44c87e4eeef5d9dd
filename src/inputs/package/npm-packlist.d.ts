declare module "npm-packlist" {
	/** `tree` is the part of an Arborist node that it reads. */
	export default function packlist(tree: {
		path: string;
		package: object;
		isProjectRoot: boolean;
		edgesOut: Map<string, unknown>;
	}): Promise<string[]>;
}
