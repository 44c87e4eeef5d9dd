// Every rule about how pi behaves. Each is matched once, when a summary is made, and judged for each release.
import type { Rule } from "../../analysis/usage.ts";
import { ANSWER_RULES } from "./answers.ts";
import { BUILT_IN_RULES } from "./built-ins.ts";
import { CALLBACK_RULES } from "./callbacks.ts";
import { COMMAND_RULES } from "./commands.ts";
import { INTERFACE_RULES } from "./interface.ts";
import { KEY_RULES } from "./keys.ts";
import { MISUSE_RULES } from "./misuse.ts";
import { MOMENT_RULES } from "./moments.ts";
import { ONCE_RULES } from "./once.ts";
import { PI_FILE_RULES } from "./pi-files.ts";
import { PROCESS_RULES } from "./processes.ts";
import { PROVIDER_RULES } from "./providers.ts";
import { SESSION_RULES } from "./sessions.ts";
import { SIGNATURE_RULES } from "./signatures.ts";
import { STALE_CONTEXT_RULES } from "./stale-context.ts";
import { TERMINAL_RULES } from "./terminal.ts";
import { TOOL_INPUT_RULES } from "./tool-inputs.ts";
import { TOOL_RULES } from "./tools.ts";
import { UNBOUND_RULES } from "./unbound.ts";

export const RULES: Rule[] = [
	...TOOL_RULES,
	...PROVIDER_RULES,
	...SESSION_RULES,
	...STALE_CONTEXT_RULES,
	...INTERFACE_RULES,
	...BUILT_IN_RULES,
	...CALLBACK_RULES,
	...SIGNATURE_RULES,
	...KEY_RULES,
	...ONCE_RULES,
	...UNBOUND_RULES,
	...MISUSE_RULES,
	...PI_FILE_RULES,
	...TOOL_INPUT_RULES,
	...TERMINAL_RULES,
	...PROCESS_RULES,
	...MOMENT_RULES,
	...COMMAND_RULES,
	...ANSWER_RULES,
];
