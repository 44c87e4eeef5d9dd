// A user's machine for the tests of `upgrade`: the real pi and npm, and a registry on loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { PI_PACKAGE } from "../../src/model/host.ts";
import { PI, PI_VERSION, piFolder, Sandbox, withCommand } from "../support/sandbox.ts";
import { command } from "../support/source.ts";

export const OLD = "0.79.10";
export const NEW = PI_VERSION;
export const SETTINGS = "~/.pi/agent/settings.json";

/** Works on the old pi. The new one has no `AuthStorage`. */
export const OUTDATED = command("AuthStorage.create();", `import { AuthStorage } from "${PI_PACKAGE}";`);

const store = new Sandbox();

/** The tarball of a package with these files. */
export function pack(manifest, files = {}) {
	const folder = new Sandbox({ "package.json": manifest, ...files }, { name: "package" });
	return execFileSync("tar", ["-cz", "package"], { cwd: folder.root });
}

export class Registry {
	packages = new Map();
	/** Gets each request's path first. It may answer itself, and then returns true. */
	intercept;

	static async start() {
		const registry = new Registry();
		const server = createServer((request, response) => registry.answer(decodeURIComponent(request.url), response));
		await once(server.listen(0, "127.0.0.1"), "listening");
		server.unref();
		after(() => server.close().closeAllConnections());
		registry.url = `http://127.0.0.1:${server.address().port}`;
		return registry;
	}

	/** The last version published is `latest`. A string is the source of its one extension. */
	publish(name, version, files = withCommand(name), fields = {}) {
		const manifest = { name, version, pi: { extensions: ["index.ts"] }, ...fields };
		return this.add(manifest, pack(manifest, typeof files === "string" ? { "index.ts": files } : files));
	}

	add(manifest, tarball) {
		const { name, version } = manifest;
		const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
		const dist = { tarball: `${this.url}/${name}/-/${version}.tgz`, integrity };
		this.packages.set(name, { ...this.packages.get(name), [version]: { manifest: { ...manifest, dist }, tarball } });
		return this;
	}

	/** The real release's code. Its dependencies are links to a real install, which saves 170 MB each time. */
	async publishPi(version) {
		const real = version === NEW ? PI : await outsideHome(await piFolder(version));
		const { devDependencies, optionalDependencies, scripts, ...manifest } = JSON.parse(
			readFileSync(join(real, "package.json"), "utf8"),
		);
		for (const name of Object.keys(manifest.dependencies)) {
			const places = [join(real, "node_modules", name), join(real, "../..", name)];
			manifest.dependencies[name] = `file:${places.find((place) => existsSync(place))}`;
		}
		const folder = new Sandbox({ "package.json": manifest }, { name: "package" });
		for (const name of ["dist", "CHANGELOG.md"]) symlinkSync(join(real, name), folder.path(name));
		const args = ["-ch", "--exclude=*.map", "--use-compress-program=gzip -1", "package"];
		return this.add(manifest, execFileSync("tar", args, { cwd: folder.root, maxBuffer: 2 ** 28 }));
	}

	answer(path, response) {
		if (this.intercept?.(path, response)) return;
		const [, name, version] = /^\/(.*?)(?:\/-\/(.*)\.tgz)?$/.exec(path);
		const releases = this.packages.get(name);
		if (!releases) return response.writeHead(404).end("{}");
		if (version) return response.end(releases[version].tarball);
		const versions = Object.fromEntries(Object.entries(releases).map(([key, { manifest }]) => [key, manifest]));
		const packument = { name, versions, "dist-tags": { latest: Object.keys(versions).at(-1) } };
		response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
		response.end(JSON.stringify(packument));
	}
}

/** The sandbox hides the home folder, and the checkout may lie in it. */
function outsideHome(folder) {
	const [root, copy] = [join(folder, "../../.."), store.path("pi")];
	if (spawnSync("cp", ["-al", root, copy]).status !== 0) execFileSync("cp", ["-aT", root, copy]);
	return join(copy, "node_modules", PI_PACKAGE);
}

/** A user whose npm asks only `registry`. They share the doctor's cache, and have no pi until they get one. */
export class User extends Sandbox {
	constructor(registry, files) {
		super(files);
		this.prefix = join(this.root, "prefix");
		mkdirSync(this.path("~/.pi/agent"), { recursive: true });
		const inherited = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, "pi")));
		Object.assign(this.env, {
			PATH: [join(this.prefix, "bin"), dirname(process.execPath), ...inherited].join(delimiter),
			XDG_CACHE_HOME: store.path("cache"),
			NODE_COMPILE_CACHE: store.path("compiled"),
			PI_INSTALLER_API_BASE: `${registry.url}/installer`,
			npm_config_registry: registry.url,
			npm_config_prefix: this.prefix,
			npm_config_audit: "false",
			npm_config_update_notifier: "false",
			npm_config_fetch_retries: "0",
		});
	}

	async must(program, ...args) {
		const { exit, stdout, stderr } = await this.exec(program, args);
		if (exit !== 0) throw new Error(`${program} ${args.join(" ")}: ${stdout}${stderr}`);
		return stdout;
	}

	async withGlobalPi(version) {
		await this.must("npm", "install", "-g", "--ignore-scripts", `${PI_PACKAGE}@${version}`);
		return this;
	}

	/** The layout of pi's own installer. */
	async withManagedPi(version) {
		const root = this.path("~/.pi/agent/install");
		this.write({
			[`~/.pi/agent/install/releases/${version}/package.json`]: { dependencies: { [PI_PACKAGE]: version } },
			"~/.pi/agent/install/current-version": `${version}\n`,
			"~/.pi/agent/install/managed-install.json": {
				kind: "pi-managed-install",
				schemaVersion: 1,
				layout: "releases-v1",
			},
		});
		await this.must("npm", "install", "--ignore-scripts", "--prefix", join(root, "releases", version));
		const launcher = `#!/bin/sh\nexport PI_MANAGED_INSTALL_ROOT="${root}"\nexec "${root}/releases/$(cat "${root}/current-version")/node_modules/.bin/pi" "$@"\n`;
		mkdirSync(join(this.prefix, "bin"), { recursive: true });
		writeFileSync(join(this.prefix, "bin/pi"), launcher, { mode: 0o755 });
		return this;
	}

	/** Puts packages where `pi install` does, in one go. */
	async withPackages(specs, base = "~/.pi/agent") {
		this.write({ [`${base}/npm/package.json`]: { private: true } });
		await this.must("npm", "install", "--prefix", this.path(`${base}/npm`), ...specs);
		return this;
	}

	versionOf(name, base = "~/.pi/agent") {
		return JSON.parse(this.read(`${base}/npm/node_modules/${name}/package.json`)).version;
	}

	async piVersion() {
		const { stdout, stderr } = await this.exec("pi", ["--version"]);
		return (stdout + stderr).trim();
	}

	settings(file = SETTINGS) {
		return JSON.parse(this.read(file).replace(/^\ufeff/, ""));
	}
}
