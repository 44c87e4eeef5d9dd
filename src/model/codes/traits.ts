// What a finding code implies.

export interface Traits {
	title: string;
	/** The extension did not load, so what only a load can show is unknown. */
	failsLoad?: true;
	/** As an error, it keeps pi from starting or takes it down. No ignore can accept that. */
	stopsPi?: true;
	/** When the gate starts pi without a `degrade` extension that would not stop it. */
	leavesOut?: "as-error" | "always";
	/** It tells how the code fares on a release, unlike a contract's own fault or a clash with another extension. */
	isAboutCode?: true;
	/** The contract lags behind the code, as it does right after a repair. */
	isContractDrift?: true;
	/** It is about a change in one release, so `--since` can leave it out. */
	isDated?: true;
	/** The release is part of its fingerprint: one name can change more than once. */
	isOnePerRelease?: true;
	/** As a warning it foretells trouble, and the code still does its job. */
	stillWorks?: true;
	/** It says only that code and types disagree, so any other fault at the same place replaces it. */
	isGeneral?: true;
	/** It names something that this pi lacks. */
	namesAbsence?: true;
}
