// What the gate tells its own code inside the pi that it starts, through the environment.

/** `off` switches the watch off. It stays set, so it holds for each pi that this one starts. */
export const WATCH_SWITCH = "PI_CONTRACT_DOCTOR_WATCH";

export const FOR_WATCH = "PI_CONTRACT_DOCTOR_START";
export const FOR_PRELOAD = "PI_CONTRACT_DOCTOR_WITHOUT";

export interface ForWatch {
	/** To repeat on pi's screen. */
	notice?: string;
	/** The gate passed `-ne` and a list of the extensions, so that `-ne` is not the user's. */
	isListed?: boolean;
	/** A project that is not trusted, on a pi that knows no trust. */
	untrusted?: string;
	cache?: boolean;
}

export interface ForPreload {
	/** pi's package folder. A wrapper may run other scripts before one of pi's. */
	folder: string;
	/** The entries to leave out. */
	paths: string[];
	/** The user's own `NODE_OPTIONS`. */
	nodeOptions?: string;
}
