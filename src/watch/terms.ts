// The contracts that bind one session.
import { dirname, join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PiArguments } from "../commands/gate/arguments.ts";
import type { ForWatch } from "../commands/gate/handover.ts";
import { isDanglingLink, registryIn } from "../inputs/registry/place.ts";
import { messageOf } from "../model/errors.ts";
import { cached, type Workspace } from "../platform/cached.ts";
import { Disk } from "../platform/disk.ts";
import type { Tasks, Term } from "./helper.ts";
import type { Agent } from "./process.ts";

export interface Terms {
	version: string;
	workspace: Workspace;
	contracts: Term[];
	/** The registries that cannot be read. Any of them may hold a `fatal` contract. */
	unreadable: { file: string; problem: string }[];
	/** Why contracts that the user may count on are not in force. */
	doubts: string[];
}

export async function termsOf(agent: Agent, ctx: ExtensionContext, start: ForWatch, args: PiArguments): Promise<Terms> {
	const { cwd } = ctx;
	const workspace = { disk: new Disk(), useCache: start.cache !== false };
	const terms: Terms = { version: agent.VERSION, workspace, contracts: [], unreadable: [], doubts: [] };
	const ofProject = registryIn(join(cwd, agent.CONFIG_DIR_NAME ?? ".pi"));
	const isTrusted = start.untrusted !== cwd && (ctx.isProjectTrusted?.() ?? savedTrust(agent, args, cwd) === true);
	if (isTrusted) await addRegistry(terms, ofProject, cwd);
	else if (workspace.disk.exists(ofProject) && savedTrust(agent, args, cwd) === null)
		terms.doubts.push("This project is not trusted, so its extensions and its contracts are not in force.");
	await addRegistry(terms, registryIn(agent.getAgentDir()), cwd);
	return terms;
}

/** Null is undecided. A pi from before trust loads every project. */
function savedTrust({ ProjectTrustStore, getAgentDir }: Agent, args: PiArguments, cwd: string): boolean | null {
	return !ProjectTrustStore || (args.approve ?? new ProjectTrustStore(getAgentDir()).get(cwd));
}

async function addRegistry(terms: Terms, file: string, cwd: string): Promise<void> {
	const { workspace, version } = terms;
	if (!workspace.disk.exists(file) && !isDanglingLink(file)) {
		const folder = [dirname(file), dirname(dirname(file))].find(isDanglingLink);
		if (folder) terms.doubts.push(`${folder} is a link to nothing, so no extension or contract in it is in force.`);
		return;
	}
	const read = async (disk: Disk): ReturnType<Tasks["read"]> => {
		disk.watch(file);
		return (await import("./ask-helper.ts")).askHelper("read", { file, cwd, version });
	};
	try {
		const answer = await cached(workspace, ["terms", file, version], read, { keep: ({ problem }) => !problem });
		if (answer.problem) terms.unreadable.push({ file, problem: answer.problem });
		terms.contracts.push(...answer.terms);
	} catch (error) {
		// That is no fault of the set-up's, so it blocks nothing.
		terms.doubts.push(`The watch could not read ${file}, so it does not hold those contracts. ${messageOf(error)}`);
	}
}
