// Every finding code with its traits.
import { CONTRACT_CODES } from "./contract.ts";
import { LOAD_CODES } from "./load.ts";
import { PACKAGE_CODES } from "./package.ts";
import { SOURCE_CODES } from "./source.ts";
import type { Traits } from "./traits.ts";

/** By the name of their page in docs/findings. */
export const CODES_BY_AREA = {
	load: LOAD_CODES,
	source: SOURCE_CODES,
	package: PACKAGE_CODES,
	contract: CONTRACT_CODES,
};

const ALL = { ...LOAD_CODES, ...SOURCE_CODES, ...PACKAGE_CODES, ...CONTRACT_CODES };

export type Code = keyof typeof ALL;
export const CODES: Record<Code, Traits> = ALL;
