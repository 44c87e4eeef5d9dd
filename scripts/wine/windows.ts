// A Windows to try the doctor in: Wine, conda-forge's Node for Windows, pi and the packed doctor.
import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, cpSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PI_PACKAGE } from "../../src/model/host.ts";
import { installInto } from "../../src/platform/npm.ts";
import { NAME, ownFile } from "../../src/platform/self.ts";

const NODE = ownFile(".tools/windows-node");
const LINKER = "x86_64-w64-mingw32-ld";

export interface Result {
	exit: number | null;
	output: string;
}

export class Windows {
	private readonly prefix: string;
	private readonly env: NodeJS.ProcessEnv;

	constructor(prefix: string) {
		this.prefix = prefix;
		const { PATH, HOME } = process.env;
		this.env = {
			PATH,
			HOME,
			LANG: "C.UTF-8",
			WINEPREFIX: prefix,
			WINEDEBUG: "-all",
			WINEDLLOVERRIDES: "mscoree,mshtml=",
		};
	}

	/** Where a path on drive C really is. */
	path(file: string): string {
		return join(this.prefix, "drive_c", file);
	}

	write(files: Record<string, string>): void {
		for (const [file, text] of Object.entries(files)) {
			mkdirSync(dirname(this.path(file)), { recursive: true });
			writeFileSync(this.path(file), text);
		}
	}

	/** Installs into C:\node and C:\npm, as `npm install -g` would there. */
	async setUp(piVersion: string): Promise<void> {
		if (["wine", LINKER, "micromamba"].some((program) => spawnSync(program, ["--version"], { env: this.env }).error))
			throw new Error("This needs micromamba, and: sudo apt install wine wine64 binutils-mingw-w64-x86-64");
		const conda = ["create", "-qy", "--override-channels", "-c", "conda-forge", "--platform", "win-64", "-p", NODE];
		if (!existsSync(NODE))
			execFileSync("micromamba", [...conda, "nodejs=22"], { env: { ...process.env, CONDA_OVERRIDE_WIN: "10" } });
		execFileSync("wine", ["winecfg", "-v", "win10"], { env: this.env, stdio: "ignore" });
		cpSync(join(NODE, "node.exe"), this.path("node/node.exe"));
		this.addRandomness();

		const npm = this.path("npm");
		mkdirSync(npm);
		const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", this.prefix];
		const tarball = join(this.prefix, execFileSync("npm", pack, { cwd: ownFile("."), encoding: "utf8" }).trim());
		const flags = ["--os=win32", "--cpu=x64", "--no-bin-links"];
		await installInto(npm, { [PI_PACKAGE]: piVersion, [NAME]: `file:${tarball}` }, { flags });
		const writeShims = createRequire(join(NODE, "node_modules/npm/_"))("cmd-shim");
		await writeShims(join(npm, "node_modules", PI_PACKAGE, "dist/bundle/cli.js"), join(npm, "pi"));
	}

	/** Rust's bindings import a library that Wine 8 lacks, for one function that it has under another name. */
	private addRandomness(): void {
		this.write({ "random.def": "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n" });
		const library = this.path("windows/system32/bcryptprimitives.dll");
		if (!existsSync(library)) execFileSync(LINKER, ["--dll", "-e", "0", this.path("random.def"), "-o", library]);
	}

	/** Runs the doctor in a folder on drive C. `bin` is the folder on the PATH that has `pi.cmd`. */
	doctor(folder: string, args: string[], bin = "C:\\npm"): Result {
		// Under Wine, Node can neither open a Unix pipe nor read the console's title.
		const log = this.path("output.txt");
		const [input, output] = [openSync("/dev/null", "r"), openSync(log, "w")];
		const env = { ...this.env, WINEPATH: `${bin};C:\\node`, NODE_OPTIONS: "--title=node", PI_OFFLINE: "1" };
		const main = `C:\\npm\\node_modules\\${NAME}\\dist\\cli\\main.js`;
		const { status } = spawnSync("wine", ["C:\\node\\node.exe", main, ...args], {
			cwd: this.path(folder),
			env: { ...env, OPENAI_API_KEY: "unused" },
			stdio: [input, output, output],
			timeout: 600_000,
		});
		for (const descriptor of [input, output]) closeSync(descriptor);
		return { exit: status, output: readFileSync(log, "utf8") };
	}

	/** Ends every program of this Windows, and no other. */
	shutDown(): void {
		spawnSync("wineserver", ["-k"], { env: this.env });
		spawnSync("wineserver", ["-w"], { env: this.env });
	}
}
