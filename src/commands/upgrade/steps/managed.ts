// Installs a release as pi's own installer does. `pi update` cannot be used, because it takes no version.
import { cpSync, existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { downloadPi } from "../../../inputs/host/download.ts";
import { withScratchFolder } from "../../../platform/cleanup.ts";
import { writeAtomically } from "../../../platform/files.ts";
import { runInstaller } from "./programs.ts";
import type { PiRelease, Site } from "./step.ts";

const API = "https://pi.dev/api/installer/releases";
const NPM_CI = ["npm", "ci", "--ignore-scripts", "--omit=dev", "--include=optional", "--no-fund", "--no-audit"];
const FETCH_SECONDS = 20;

/** The release before stays in `releases`, so going back is one write. */
export async function activateRelease(root: string, release: PiRelease, site: Site): Promise<void> {
	// pi takes this lock for its own updates, and then leaves the staging folder alone.
	const retries = { retries: 60, factor: 1, minTimeout: 250 };
	const unlock = await lockfile.lock(join(root, "update"), { realpath: false, retries, onCompromised: () => {} });
	try {
		const folder = join(root, "releases", release.version);
		if (!existsSync(folder)) await addRelease(root, folder, release, site);
		writeAtomically(join(root, "current-version"), `${release.version}\n`);
	} finally {
		await unlock().catch(() => {});
	}
}

async function addRelease(root: string, folder: string, { name, version }: PiRelease, site: Site): Promise<void> {
	const parent = join(root, "staging");
	mkdirSync(parent, { recursive: true });
	await withScratchFolder(async (staging) => {
		if (await fetchLockedRelease(version, staging)) await runInstaller(NPM_CI, { cwd: staging });
		else {
			site.onProgress?.(`pi's server gave no lock file for ${version}, so it is installed from npm as it was checked.`);
			const modules = dirname(dirname(await downloadPi(version, site.onProgress, name)));
			cpSync(realpathSync(dirname(modules)), staging, { recursive: true, verbatimSymlinks: true });
		}
		renameSync(staging, folder);
	}, parent);
}

/** The manifest and the lock file with which pi's makers pin every dependency. */
async function fetchLockedRelease(version: string, staging: string): Promise<boolean> {
	const base = (process.env.PI_INSTALLER_API_BASE?.trim() || API).replace(/\/+$/, "");
	try {
		for (const file of ["package.json", "package-lock.json"]) {
			const response = await fetch(`${base}/${version}/${file}`, { signal: AbortSignal.timeout(FETCH_SECONDS * 1000) });
			if (!response.ok) return false;
			writeFileSync(join(staging, file), JSON.stringify(await response.json(), null, "\t"));
		}
		return true;
	} catch {
		return false;
	}
}
