// Downloads are right on each npm that users have. The registry is on loopback, and named only in npm's global config.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { serve } from "../support/loopback.ts";
import { packageFolder } from "../support/programs.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const PI = "@earendil-works/pi-coding-agent";
const SIBLINGS = ["pi-ai", "pi-agent-core", "pi-tui"].map((name) => `@earendil-works/${name}`);
const DAYS_OLD = { "0.80.2": 30, "0.80.3": 20, "0.80.4": 1 };

/** Packages in pi's shape. 0.80.2 starts only with its own siblings, and 0.80.3 never. */
function publish(name, version) {
	const dependencies = name === PI ? Object.fromEntries(SIBLINGS.map((sibling) => [sibling, `^${version}`])) : {};
	const manifest = { name, version, dependencies, ...(name === PI && { bin: { pi: "cli.js" } }) };
	const box = new Sandbox({
		"package/package.json": manifest,
		"package/cli.js": `if (require("${SIBLINGS[0]}/package.json").version !== "0.80.2") throw new Error("no start");`,
	});
	return { manifest, tarball: execFileSync("tar", ["cz", "package"], { cwd: box.cwd }) };
}

const published = [PI, ...SIBLINGS].flatMap((name) => Object.keys(DAYS_OLD).map((version) => publish(name, version)));

function answer({ url, headers }, _, response) {
	const [, index] = /^\/(\d+)\.tgz$/.exec(url) ?? [];
	if (index) return response.end(published[index].tarball);
	const name = decodeURIComponent(url.slice(1));
	const versions = published
		.map(({ manifest }, number) => ({ ...manifest, dist: { tarball: `http://${headers.host}/${number}.tgz` } }))
		.filter((manifest) => manifest.name === name);
	const time = Object.entries(DAYS_OLD).map(([version, days]) => [version, new Date(Date.now() - days * 86_400_000)]);
	response.setHeader("content-type", "application/json").end(
		JSON.stringify({
			name,
			"dist-tags": { latest: "0.80.4" },
			versions: Object.fromEntries(versions.map((manifest) => [manifest.version, manifest])),
			time: Object.fromEntries(time),
		}),
	);
}

for (const major of ["10", "11", "12"]) {
	test(`npm ${major}: the right siblings, the newest release that is old enough, and no copy that fails`, async (t) => {
		const box = new Sandbox({
			"~/prefix/etc/npmrc": `registry=${await serve(t, answer)}/\nmin-release-age=7\n`,
			"~/.npmrc": "prefix=~/prefix\n",
			".npmrc": "min-release-age=0\n",
		});
		mkdirSync(box.path("~/bin"));
		symlinkSync(join(await packageFolder("npm", major), "bin/npm-cli.js"), box.path("~/bin/npm"));
		box.env.PATH = box.path("~/bin") + delimiter + box.env.PATH;
		const download = async (spec) => {
			const module = JSON.stringify(pathToFileURL(join(ROOT, "dist/inputs/host/download.js")));
			const script = `import(${module}).then((m) => m.downloadLoadablePi("${spec}")).catch((e) => e.message).then(console.log)`;
			return (await box.exec(process.execPath, ["-e", script])).stdout.trim();
		};

		// What an earlier download left: pi with the siblings of a later release.
		const cached = "../cache/pi-contract-doctor/pi";
		box.write({
			[`${cached}/0.80.2/node_modules/${PI}/package.json`]: published[0].manifest,
			[`${cached}/0.80.2/node_modules/${PI}/cli.js`]: "",
			...Object.fromEntries(
				SIBLINGS.map((name) => [`${cached}/0.80.2/node_modules/${name}/package.json`, { version: "0.80.4" }]),
			),
		});
		assert.equal(await download("0.80.2"), box.path(`${cached}/0.80.2/node_modules/${PI}`));
		const versionOf = (name) => JSON.parse(box.read(`${cached}/0.80.2/node_modules/${name}/package.json`)).version;
		assert.deepEqual(SIBLINGS.map(versionOf), ["0.80.2", "0.80.2", "0.80.2"]);

		assert.match(await download("latest"), /^pi 0\.80\.3 does not start .* not kept: Error: no start$/);
		assert.deepEqual(readdirSync(box.path(cached)), ["0.80.2"]);
	});
}
