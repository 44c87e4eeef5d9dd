// Code that is written for another signature than pi's, each beside a near miss that stays quiet.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { extension, PI_VERSION, piFolder, Sandbox, until, WITH_A_MODEL } from "../support/sandbox.ts";
import { command, faultsIn, TUI } from "../support/source.ts";

const IMPORTS = `import { Text, matchesKey } from "${TUI}";`;
const widget = (render) => command(`ctx.ui.setWidget("a", (tui, theme) => ({ ${render}, invalidate() {} }));`);
const screen = (parameters) =>
	command(
		`await ctx.ui.custom((${parameters}) => ({ render: () => [], invalidate() {}, handleInput() { done(1); } }));`,
	);
const keys = (test) =>
	command(
		`await ctx.ui.custom((a, b, c, done) => ({ render: () => [], invalidate() {}, handleInput(data) { if (${test}) done(1); } }));`,
		IMPORTS,
	);
const tool = (renderer) =>
	extension(
		`pi.registerTool({ name: "t", parameters: {}, execute: async () => ({ content: [] }), ${renderer} });`,
		IMPORTS,
	);
const guard = (body) => extension(`pi.on("tool_call", async (event, ctx) => { ${body} });`);
const once = (rest) =>
	extension(
		`const all = globalThis as any; if (all[KEY]) return; all[KEY] = true; pi.on("turn_end", () => {}); ${rest}`,
		'const KEY = Symbol.for("a");',
	);
const DRAW = '{ return new Text(theme.fg("dim", "a")); }';

const CASES = {
	"a theme that render never gets": [
		"error wrong-argument render",
		widget,
		'render: (width, theme) => [theme.fg("dim", "a")]',
		'render: (width, own) => [(own ?? theme).fg("dim", "a")]',
	],
	"the same, used by a helper": [
		"error wrong-argument render",
		(given) =>
			`const paint = (theme) => theme.bold("a"); ${widget(`render: (width, height = 3, own) => [paint(${given})]`)}`,
		"own",
		"theme",
	],
	"a third argument of a handler": [
		"error wrong-argument agent_end",
		(use) => extension(`pi.on("agent_end", (event, ctx, api) => { ${use} });`),
		'api.appendEntry("a");',
		'if (api) api.appendEntry("a");',
	],
	"done in the place of the key bindings": [
		"error wrong-argument custom",
		screen,
		"tui, theme, done",
		"tui, theme, keys, done",
	],
	"the theme in the place of the options": [
		"error wrong-argument renderResult",
		tool,
		`renderResult(result, theme) ${DRAW}`,
		`renderResult(result, options, theme) ${DRAW}`,
	],
	"the theme too late, unless the code finds it": [
		"error wrong-argument renderCall",
		tool,
		`renderCall(args, options, theme) ${DRAW}`,
		`renderCall(args, a, b) { const theme = typeof a.fg === "function" ? a : b; ${DRAW} }`,
	],
	"a confirmation that is not awaited": [
		"error wrong-result await",
		guard,
		'const ok = ctx.ui.confirm("a", "b"); if (!ok) return { block: true };',
		'const ok = ctx.ui.confirm("a", "b"); if (ok && !(await ok)) return { block: true };',
	],
	"the output of a command that is not awaited": [
		"error wrong-result await",
		guard,
		'const { stdout } = pi.exec("ls", []);',
		'pi.exec("ls", []).catch(() => {});',
	],
	"a plug-in as an object": [
		"warning wrong-result factory",
		extension,
		'return { name: "a", sessionStart() {} };',
		'pi.on("turn_end", () => {}); return { dispose() {} };',
	],
	"a guard against a second load": [
		"error registers-once globalThis",
		once,
		"",
		'pi.on("session_shutdown", () => { delete all[KEY]; });',
	],
	"Escape as a byte": [
		"warning raw-key handleInput",
		keys,
		'data === "\\x1b"',
		'data === "\\x1b" || matchesKey(data, "escape")',
	],
};

for (const [name, [expected, sourceOf, faulty, nearMiss]] of Object.entries(CASES)) {
	test(name, async () => {
		assert.deepEqual(await faultsIn(sourceOf(faulty)), [expected]);
		assert.deepEqual(await faultsIn(sourceOf(nearMiss)), []);
	});
}

test("a module's flag ends the extension with the first session, on the releases where the real pi keeps it", async () => {
	const source = extension(
		'if (done) return; done = true; pi.registerCommand("once", { handler() {} });',
		"let done = false;",
	);
	for (const [version, expected] of [
		["0.74.0", []],
		[PI_VERSION, ["error registers-once module"]],
	]) {
		assert.deepEqual(await faultsIn(source, version), expected);
		const pi = join(await piFolder(version), "dist/cli.js");
		const box = new Sandbox({ "once.ts": source });
		const { child, output, done } = box.start(process.execPath, [pi, "--mode", "rpc", "-e", "once.ts"], {
			env: WITH_A_MODEL,
		});
		for (const type of ["new_session", "get_commands"]) {
			child.stdin.write(`${JSON.stringify({ type })}\n`);
			await until(
				() => output.stdout.includes(`"command":"${type}"`),
				() => output.stderr,
			);
		}
		child.stdin.end();
		assert.equal((await done).stdout.includes('"name":"once"'), expected.length === 0);
	}
});
