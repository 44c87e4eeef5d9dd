// What a caller can ask of the engine.

export interface CheckOptions {
	/** The folder that pi would start in. Defaults to the working folder. */
	cwd?: string;
	/** Check only these files, folders or packages, instead of all that pi would load. */
	paths?: string[];
	/** Without paths: leave out the package in the working folder, unless pi would load it. */
	onlyLoaded?: boolean;
	/** A version, `latest`, a package folder or an executable. */
	pi?: string;
	/** Overrides pi's stored trust in the project for this run. */
	approve?: boolean;
	/** Overrides pi's agent folder. */
	agentDir?: string;
	/** Run no extension code. */
	static?: boolean;
	types?: boolean;
	exercise?: boolean;
	/** Leave out what the changelog says about this release and earlier ones. */
	since?: string;
	/** Any error fails the check, also one in a `degrade` extension. */
	strict?: boolean;
	/** With `warning`, a warning fails the check wherever an error would. */
	failOn?: "error" | "warning";
	/** The seconds that each extension gets to load. */
	timeout?: number;
	/** The name of a file in data/profiles. */
	profile?: string;
	/** False neither reads nor writes cached results. */
	cache?: boolean;
	onProgress?: (line: string) => void;
}

export const DEFAULT_TIMEOUT = 60;

/** Set for a check that a pi session starts. pi may never have asked whether to trust the package in its folder. */
export const IN_SESSION = "PI_CONTRACT_DOCTOR_IN_SESSION";
