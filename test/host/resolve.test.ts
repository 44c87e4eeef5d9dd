// The static check finds the same file for an import as jiti, which pi loads extensions with.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import fc from "fast-check";
import { resolveImport } from "../../src/inputs/sources/resolve.ts";
import { Disk } from "../../src/platform/disk.ts";
import { extension, PI, Sandbox } from "../support/sandbox.ts";

const { createJiti } = createRequire(join(PI, "package.json"))("jiti");
/** A package that is made for pi is followed to its file. */
const forPi = (manifest = {}) => ({ ...manifest, pi: {} });

function byJiti(specifier, from) {
	const url = createJiti(from, { moduleCache: false }).esmResolve(specifier, { try: true });
	return url && fileURLToPath(url);
}

/** `expected`, where it is given, is the file from the project's folder, or "opaque" or "unresolved". */
function assertAgrees(box, specifier, expected?) {
	const from = box.path("src/index.ts");
	const ours = resolveImport(new Disk(), specifier, from);
	const theirs = byJiti(specifier, from);
	if (ours === "opaque") assert.ok(theirs, `jiti does not find ${specifier}`);
	else assert.equal(ours.file, theirs, specifier);
	if (expected) assert.equal(ours.file ? relative(box.cwd, ours.file) : ours, expected, specifier);
}

test("paths, packages, `exports` and `imports`", () => {
	const imports = { "#own": "./src/own.ts", "#lib/*": "./src/lib/*", "#dep": "mapped", "#gone": "absent" };
	const exports = { ".": { require: "./main.js" }, "./open": "./open.js", "./all/*": "./all/*", "./unbuilt": "./x.js" };
	const empty = `src/index.ts src/own.ts src/twin.ts src/view.tsx src/a.js/index.ts src/lib/b.ts src/both/index.ts
		src/both/main.js src/main/lib/start.js node_modules/bare/index.js node_modules/loose.js node_modules/plain/sub.ts
		node_modules/plain/index.ts node_modules/plain/lib/main.js node_modules/mapped/main.js node_modules/mapped/open.js
		node_modules/mapped/closed.js node_modules/mapped/all/c.ts node_modules/mapped/x.ts src/node_modules/plain/README`;
	const box = new Sandbox({
		...Object.fromEntries(empty.split(/\s+/).map((file) => [file, ""])),
		"package.json": forPi({ name: "self", imports, exports: { "./own": "./src/own.ts" } }),
		"src/both/package.json": { main: "main.js" },
		"src/main/package.json": { main: "lib/start" },
		"node_modules/plain/package.json": forPi({ main: "lib/main" }),
		"node_modules/mapped/package.json": forPi({ exports }),
		"node_modules/types-only/package.json": { types: "index.d.ts" },
	});
	const cases = {
		"./own": "src/own.ts",
		"./twin.js": "src/twin.ts",
		"./view": "src/view.tsx",
		"./view.js": "unresolved",
		"./a.js": "src/a.js/index.ts",
		"./both": "src/both/index.ts",
		"./main": "src/main/lib/start.js",
		"../own": "src/own.ts",
		[pathToFileURL(box.path("src/own.ts"))]: "src/own.ts",
		"#own": "src/own.ts",
		"#lib/b": "src/lib/b.ts",
		"#lib/b.js": "src/lib/b.ts",
		"#dep": "node_modules/mapped/main.js",
		"#gone": "unresolved",
		"self/own": "src/own.ts",
		bare: "opaque",
		loose: "opaque",
		plain: "node_modules/plain/lib/main.js",
		"plain/sub": "node_modules/plain/sub.ts",
		"plain/absent": "unresolved",
		"mapped/open": "node_modules/mapped/open.js",
		"mapped/all/c": "node_modules/mapped/all/c.ts",
		"mapped/closed.js": "unresolved",
		"mapped/unbuilt": "unresolved",
		"types-only": "unresolved",
		absent: "unresolved",
	};
	for (const [specifier, expected] of Object.entries(cases)) assertAgrees(box, specifier, expected);
});

test("any mix of files that one name could mean", () => {
	const files = "a.js a.mjs a.cjs a.ts a.tsx a.mts a.cts a.jsx a/index.js a/index.ts a/index.tsx a/main.js a/main.ts";
	const layouts = fc.record({
		names: fc.subarray(files.split(" "), { maxLength: 4 }),
		main: fc.constantFrom(undefined, "main", "main.js", "main.ts"),
	});
	fc.assert(
		fc.property(layouts, ({ names, main }) => {
			const box = new Sandbox({ "src/index.ts": "", "node_modules/p/package.json": forPi() });
			for (const folder of ["src", "node_modules/p"]) {
				box.write(Object.fromEntries(names.map((name) => [`${folder}/${name}`, ""])));
				if (main) box.write({ [`${folder}/a/package.json`]: { main } });
			}
			for (const name of ["a", "a.js", "a.mjs", "a.cjs", "a.jsx", "a.ts"])
				for (const start of ["./", "p/"]) assertAgrees(box, start + name);
		}),
		{ seed: 1, numRuns: 40 },
	);
});

test("a package on NODE_PATH is followed, and the real load agrees", async () => {
	const box = new Sandbox({
		"a.ts": extension("listen(pi);", 'import { listen } from "shared";'),
		"~/store/shared/package.json": forPi(),
		"~/store/shared/index.ts": 'export const listen = (pi) => pi.on("session_switch", () => console.log(1));',
	});
	for (const mode of [["--static"], []]) {
		const { codes } = await box.json(["a.ts", ...mode], { env: { NODE_PATH: box.path("~/store") } });
		assert.deepEqual(codes, ["error missing-event session_switch"]);
	}
});
