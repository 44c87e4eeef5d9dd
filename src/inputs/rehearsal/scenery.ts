// The scratch home and project of one rehearsal, and the command that starts pi there.
import { cpSync, lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { agentDirVariable, type Host, PI_PACKAGE } from "../../model/host.ts";
import { type Mode, NARROW_COLUMNS, USUAL_COLUMNS } from "../../model/session.ts";
import { ownFile } from "../../platform/self.ts";
import { type Surroundings, scratchSurroundings } from "../probe/environment.ts";
import { type Plan, SAMPLE_FILE, SCRIPTED } from "./protocol.ts";

const MODE_ARGUMENTS: Record<Mode, string[]> = { tui: [], narrow: [], rpc: ["--mode", "rpc"], print: ["-p", "Hello."] };
const COLUMNS: Partial<Record<Mode, number>> = { tui: USUAL_COLUMNS, narrow: NARROW_COLUMNS };
const SETTINGS = {
	// Even a short session can then be compacted.
	compaction: { keepRecentTokens: 1 },
	retry: { enabled: false },
	doubleEscapeAction: "none",
};

const childUrl = (name: string): string => pathToFileURL(ownFile(`dist/inputs/rehearsal/child/${name}.js`)).href;

export function setScene(host: Host, plan: Plan, scratch: string): Surroundings & { args: string[] } {
	const { cwd, env } = scratchSurroundings(host, scratch);
	const agentDir = env[agentDirVariable(host)] as string;
	const { provider, model, otherModel, baseUrl } = SCRIPTED;
	const scripted = { baseUrl, api: "openai-completions", apiKey: "none", models: [{ id: model }, { id: otherModel }] };
	const conductor = join(scratch, "conductor.ts");
	writeFileSync(join(agentDir, "models.json"), JSON.stringify({ providers: { [provider]: scripted } }));
	writeFileSync(join(agentDir, "settings.json"), JSON.stringify(SETTINGS));
	writeFileSync(join(cwd, SAMPLE_FILE), "# Notes\n\nhello\n");
	writeFileSync(
		conductor,
		`import { AgentSession, ExtensionRunner } from "${PI_PACKAGE}";
		import { visibleWidth } from "@earendil-works/pi-tui";
		import { conduct } from ${JSON.stringify(childUrl("conductor"))};
		export default (api) => conduct(api, { AgentSession, ExtensionRunner, visibleWidth }, ${JSON.stringify(plan)});`,
	);
	const columns = COLUMNS[plan.mode];
	const terminal = columns && { COLUMNS: String(columns), NODE_OPTIONS: `--import=${childUrl("terminal")}` };
	const entries = [conductor, ...plan.players.map(({ path }) => path)].flatMap((path) => ["-e", path]);
	return {
		cwd,
		env: { ...env, TERM: "xterm-256color", PI_CONTRACT_DOCTOR_WATCH: "off", ...terminal },
		args: ["--offline", "--model", `${provider}/${model}`, "-ne", ...entries, ...MODE_ARGUMENTS[plan.mode]],
	};
}

/** Extension code has had the folder to itself, so it may hold anything, or nothing. */
export function copyCompiledCode(from: string, to: string): void {
	const isPlain = (path: string): boolean => lstatSync(path).isFile() || lstatSync(path).isDirectory();
	for (const cache of ["tmp/jiti", "tmp/node-compile-cache"]) {
		try {
			cpSync(join(from, cache), join(to, cache), { recursive: true, filter: isPlain });
		} catch {
			// pi compiles what is missing.
		}
	}
}
