// Builds dist/. Plain JavaScript that needs no dev dependency, because `prepare` runs it wherever the package is installed from git.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ensureDependencies } from "./dependencies.mjs";
import { root } from "./tools.mjs";

const require = createRequire(join(ensureDependencies(), "package.json"));
const { Ajv } = require("ajv");
const standalone = require("ajv/dist/standalone");
const { buildSync } = require("esbuild");
const dist = join(root, "dist");
const tsc = join(dirname(require.resolve("typescript/package.json")), "bin/tsc");

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
execFileSync(process.execPath, [tsc, "-p", root, "--noCheck", "--types", ""], { stdio: ["ignore", 2, 2] });

// The executable and the probe each run from one file. Loading their modules one by one would take a fifth of a short
// check. Both lie as deep in dist/ as platform/self.js, which finds the package from its own place.
rmSync(join(dist, "cli"), { recursive: true });
const forNode = { absWorkingDir: root, outdir: "dist/cli", platform: "node" };
const bundled = { ...forNode, bundle: true, packages: "external" };
buildSync({
	...bundled,
	entryPoints: { probe: "src/inputs/probe/child/main.ts" },
	format: "esm",
	outExtension: { ".js": ".mjs" },
});
// CommonJS starts sooner, and can put off loading a library until the code that needs it runs.
buildSync({
	...bundled,
	entryPoints: { bundle: "src/cli/dispatch.ts" },
	format: "cjs",
	define: { "import.meta.url": "importMetaUrl" },
	banner: { js: '"use strict"; const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
	logOverride: { "empty-import-meta": "error" },
});
buildSync({ ...forNode, entryPoints: ["src/cli/main.ts"], format: "cjs" });
writeFileSync(join(dist, "cli/package.json"), JSON.stringify({ type: "commonjs" }));
chmodSync(join(dist, "cli/main.js"), 0o755);

// Compiling the schema on each run would cost 100 ms.
const ajv = new Ajv({ allErrors: true, verbose: true, code: { source: true } });
const schema = JSON.parse(readFileSync(join(root, "schemas/contracts.schema.json"), "utf8"));
writeFileSync(join(dist, "validate-contracts.cjs"), standalone(ajv, ajv.compile(schema)));
