// The cache folder, and the pi releases that are downloaded into it.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { trimReleases } from "../../src/platform/cache-limits.ts";
import { BIN, PI_VERSION, Sandbox, until, withCommand } from "../support/sandbox.ts";

function withCache() {
	const box = new Sandbox({ "a.ts": withCommand("a") });
	return { box, cache: join(box.env.XDG_CACHE_HOME, "pi-contract-doctor") };
}

test("the cache is private, bounded and can be emptied, and --no-cache writes none", async () => {
	const { box, cache } = withCache();
	await box.run(["a.ts", "--no-cache"]);
	assert.equal(existsSync(cache), false);
	await box.run(["a.ts"]);
	const results = join(cache, "results");
	const modes = [cache, join(results, readdirSync(results)[0])].map((path) => statSync(path).mode & 0o777);
	assert.deepEqual(modes, [0o700, 0o600]);

	for (let number = 0; number < 2100; number++) {
		writeFileSync(join(results, `old-${number}`), "");
		utimesSync(join(results, `old-${number}`), 1, 1);
	}
	await box.run(["a.ts"]);
	assert.equal(readdirSync(results).length, 2000);

	assert.equal((await box.json(["cache"])).report.path, cache);
	await box.run(["cache", "--clear"]);
	assert.equal(existsSync(cache), false);
});

test("the eight releases used last are kept, and what a killed install left is not", () => {
	const { box, cache } = withCache();
	const names = [...Array.from({ length: 9 }, (_, minor) => `1.${minor}.0`), "pi-doctor-killed"];
	for (const [index, name] of names.entries()) {
		mkdirSync(join(cache, "pi", name), { recursive: true });
		utimesSync(join(cache, "pi", name), index, index);
	}
	process.env.XDG_CACHE_HOME = box.env.XDG_CACHE_HOME;
	trimReleases();
	assert.deepEqual(readdirSync(join(cache, "pi")).sort(), names.slice(1, 9));
});

/** An npm registry that knows pi's version and never sends its files. */
async function stallingRegistry(t) {
	const registry = { isDownloading: false };
	const server = createServer((request, response) => {
		const name = "@earendil-works/pi-coding-agent";
		const release = { name, version: PI_VERSION, dependencies: {}, dist: { tarball: `${registry.url}pi.tgz` } };
		if (request.url.endsWith(".tgz")) registry.isDownloading = true;
		else
			response.end(JSON.stringify({ name, "dist-tags": { latest: PI_VERSION }, versions: { [PI_VERSION]: release } }));
	});
	await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
	registry.url = `http://127.0.0.1:${server.address().port}/`;
	registry.close = () => server.close().closeAllConnections();
	t.after(registry.close);
	return registry;
}

test("an install that is stopped, or has no network, leaves no half of a pi", async (t) => {
	const { box, cache } = withCache();
	const registry = await stallingRegistry(t);
	box.env.npm_config_registry = registry.url;
	const { child, done } = box.start(process.execPath, [BIN, "a.ts", "--pi", PI_VERSION]);
	await until(() => registry.isDownloading);
	child.kill("SIGINT");
	assert.match((await done).stderr, /^Installing pi \S+ into the cache/);
	assert.deepEqual(readdirSync(join(cache, "pi")), []);

	registry.close();
	const { exit, report } = await box.json(["a.ts", "--pi", "latest"]);
	assert.deepEqual([exit, readdirSync(join(cache, "pi"))], [2, []]);
	assert.match(`${report.error.message} ${report.error.advice}`, /^Could not look up .*ECONNREFUSED.*the network/);
});
