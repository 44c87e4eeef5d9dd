// Every rule about how pi behaves. Each is matched once, when a summary is made, and judged for each release.
import type { Rule } from "../../analysis/usage.ts";
import { INTERFACE_RULES } from "./interface.ts";
import { PROVIDER_RULES } from "./providers.ts";
import { SESSION_RULES } from "./sessions.ts";
import { STALE_CONTEXT_RULES } from "./stale-context.ts";
import { TOOL_RULES } from "./tools.ts";

export const RULES: Rule[] = [
	...TOOL_RULES,
	...PROVIDER_RULES,
	...SESSION_RULES,
	...STALE_CONTEXT_RULES,
	...INTERFACE_RULES,
];
