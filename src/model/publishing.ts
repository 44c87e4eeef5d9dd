// How a package that npm has packed differs from its author's folder.
import type { Location } from "./finding.ts";

export interface PublishingFlaw {
	kind: "entry-left-out" | "import-left-out" | "no-manifest" | "dev-dependency" | "host-dependency";
	/** A path in the package, or the name of a dependency. */
	subject: string;
	location: Location;
	/** Whether the published package may work all the same. */
	isDoubtful?: boolean;
}
