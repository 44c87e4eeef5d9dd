// pi's values are followed wherever real extensions put them, and nothing else is mistaken for them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extension } from "../support/sandbox.ts";
import { AGENT, AI, CORE, command, factsOf, faultsIn } from "../support/source.ts";

const KEY = ["error missing-member getApiKey"];
const STORAGE = ["error missing-export AuthStorage"];
const EVENT = ["error missing-event session_fork"];
const use = (context) => `${context}.modelRegistry.getApiKey(1)`;

const FOUND = {
	"a renamed, nested destructuring": [command("const { modelRegistry: { getApiKey: key } } = ctx; key();"), KEY],
	"a destructured parameter": [extension('pi.on("turn_end", (_, { modelRegistry: r }) => r.getApiKey());'), KEY],
	"a module variable set in another handler": [
		`let kept; ${extension(`pi.on("session_start", (_, c) => { kept = c; }); pi.on("turn_end", () => ${use("kept?")});`)}`,
		KEY,
	],
	"a field of a state object": [command(`const state = { c: null }; state.c = ctx; ${use("state.c")};`), KEY],
	"a closure that a factory returns": [
		command(`const make = (c) => ({ run: () => ${use("c")} }); make(ctx).run();`),
		KEY,
	],
	"a getter function": [command(`const deps = { get: () => ctx }; ${use("deps.get()")};`), KEY],
	"a getter": [command(`const deps = { get c() { return ctx; } }; ${use("deps.c")};`), KEY],
	"this in an object's method": [command(`({ c: ctx, run() { ${use("this.c")}; } }).run();`), KEY],
	"a private field": [
		command(
			`class A { #c; set(c) { this.#c = c; } run() { ${use("this.#c")}; } } const a = new A(); a.set(ctx); a.run();`,
		),
		KEY,
	],
	"a base class's field": [
		command(
			`class A { constructor(c) { this.c = c; } } class B extends A { run() { ${use("this.c")}; } } new B(ctx).run();`,
		),
		KEY,
	],
	"a call of super": [
		command(
			`class A { constructor(protected c) {} run() { ${use("this.c")}; } } class B extends A { constructor(c) { super(c); } } new B(ctx).run();`,
		),
		KEY,
	],
	"a static field": [command(`class A { static c; static run() { ${use("this.c")}; } } A.c = ctx; A.run();`), KEY],
	"a map": [command(`const all = new Map(); all.set("a", ctx); ${use('all.get("a")')};`), KEY],
	"a list and a loop": [command(`const all = []; all.push(ctx); for (const c of all) ${use("c")};`), KEY],
	"a spread copy": [command(`const copy = { ...ctx, hasUI: false }; ${use("copy")};`), KEY],
	"Object.assign": [command(`const deps = {}; Object.assign(deps, { c: ctx }); ${use("deps.c")};`), KEY],
	"a promise": [command(`Promise.resolve(ctx).then((c) => ${use("c")});`), KEY],
	"a wrapper with rest arguments": [
		extension(`const safe = (fn) => (...all) => fn(...all); pi.on("turn_end", safe((_, c) => ${use("c")}));`),
		KEY,
	],
	"a table of handlers": [command(`const table = { a: (c) => ${use("c")} }; table[args](ctx);`), KEY],
	"a bound method": [command("const key = ctx.modelRegistry.getApiKey.bind(ctx.modelRegistry); key();"), KEY],
	"a tool's context": [
		extension(`pi.registerTool({ name: "t", parameters: {}, async execute(a, b, c, d, e) { return ${use("e")}; } });`),
		KEY,
	],
	"a tool made by defineTool": [
		extension(
			"pi.registerTool(tool);",
			`import { defineTool } from "${AGENT}"; const tool = defineTool({ name: "t", parameters: {}, execute: (a, b, c, d, e) => ${use("e")} });`,
		),
		KEY,
	],
	"a tool that is a class": [
		extension(
			`class T { name = "t"; parameters = {}; execute(a, b, c, d, e) { return ${use("e")}; } } pi.registerTool(new T());`,
		),
		KEY,
	],
	"the context of withSession": [command(`await ctx.newSession({ withSession: (c) => ${use("c")} });`), KEY],
	"a handler for a computed event": [extension(`pi.on(process.env.E, (_, c) => ${use("c")});`), KEY],
	"an annotation where the flow is lost": [
		extension(
			"later(helper);",
			`import type { ExtensionContext } from "${AGENT}"; function helper(c: ExtensionContext) { ${use("c")}; }`,
		),
		KEY,
	],
	"a helper that subscribes": [
		extension('const on = (name, fn) => pi.on(name, fn); on("session_fork", () => go());'),
		EVENT,
	],
	"a bound on": [extension('const on = pi.on.bind(pi); on("session_fork", () => go());'), EVENT],
	"events in forEach": [extension('["turn_end", "session_fork"].forEach((name) => pi.on(name, () => go()));'), EVENT],
	"events as an object's keys": [
		extension("for (const [name, fn] of Object.entries({ session_fork: () => go() })) pi.on(name, fn);"),
		EVENT,
	],
	"an event in another file's constant": [
		{
			"index.ts": extension("pi.on(EVENTS.fork, () => go());", 'import { EVENTS } from "./names.js";'),
			"names.ts": 'export const EVENTS = { fork: "session_fork" } as const;',
		},
		EVENT,
	],
	"a re-exported factory": [
		{ "index.ts": 'export { default } from "./lib";', "lib/index.ts": command(use("ctx")) },
		KEY,
	],
	"a factory that is imported late": [
		{
			"index.ts": 'export default async (pi) => (await import("./main.ts")).setUp(pi);',
			"main.ts": `export function setUp(p) { p.on("turn_end", (_, c) => ${use("c")}); }`,
		},
		KEY,
	],
	"a field of an imported JavaScript class": [
		{
			"index.js": 'import { Panel } from "./panel.js"; export default (pi) => { new Panel(pi).start(); };',
			"panel.js": `export class Panel { pi; constructor(pi) { this.pi = pi; } start() { this.pi.on("turn_end", (_, c) => this.#show(c)); } #show(c) { ${use("c")}; } }`,
		},
		KEY,
	],
	"a wrapper that uses apply": [
		extension(
			`const wrap = (fn) => function (...all) { return fn.apply(this, all); }; pi.on("turn_end", wrap((_, c) => ${use("c")}));`,
		),
		KEY,
	],
	"a bundler's helper that keeps names": [
		`var d = Object.defineProperty, n = (t, v) => d(t, "name", { value: v }); export default n((pi) => pi.on("turn_end", n((_, c) => ${use("c")}, "h")), "e");`,
		KEY,
	],
	"a map of subcommands": [command(`new Map([["a", (c) => ${use("c")}]]).get(args)(ctx);`), KEY],
	"a cast of a value from the event bus": [
		extension(
			`pi.events.on("a", (data) => { const c = data.ctx as ExtensionContext; ${use("c")}; });`,
			`import type { ExtensionContext } from "${AGENT}";`,
		),
		KEY,
	],
	"an enum of events": [`enum On { Fork = "session_fork" } ${extension("pi.on(On.Fork, () => go());")}`, EVENT],
	"an import by URL": [
		{
			"index.ts":
				'export default async (pi) => (await import(new URL("./main.ts", import.meta.url).href)).default(pi);',
			"main.ts": command(use("ctx")),
		},
		KEY,
	],
	"export * in a barrel": [
		{
			"index.ts": command("AuthStorage.create();", 'import { AuthStorage } from "./host";'),
			"host.ts": `export * from "${AGENT}";`,
		},
		STORAGE,
	],
	"an import cycle": [
		{
			"index.ts": `${command("a(ctx);", 'import { a } from "./a";')} export const b = (c) => ${use("c")};`,
			"a.ts": 'import { b } from "./index"; export const a = (c) => b(c);',
		},
		KEY,
	],
	CommonJS: [
		{
			"index.js": 'const { key } = require("./key"); module.exports = (pi) => pi.on("turn_end", (_, c) => key(c));',
			"key.js": `exports.key = (c) => ${use("c")};`,
		},
		KEY,
	],
	"require of pi": [
		{ "index.js": `const host = require("${AGENT}"); module.exports = function () { host.AuthStorage.create(); };` },
		STORAGE,
	],
	createRequire: [
		extension(
			`load("${AGENT}").AuthStorage.create();`,
			'import { createRequire } from "node:module"; const load = createRequire(import.meta.url);',
		),
		STORAGE,
	],
	"a CommonJS bundle": [
		{
			"index.js": `var d=Object.defineProperty,x=(t,a)=>{for(var n in a)d(t,n,{get:a[n]})},c=m=>Object.assign(d({},"__esModule",{value:!0}),m);var e={};x(e,{default:()=>f});module.exports=c(e);function f(p){p.on("turn_end",(a,b)=>${use("b")})}`,
		},
		KEY,
	],
	"a lazy module in a bundle": [
		{
			"index.js": `var x=(t,a)=>{};var m={};x(m,{run:()=>r});function r(c){${use("c")}}export default p=>{p.on("turn_end",async(a,b)=>{let{run:n}=await Promise.resolve().then(()=>(0,m));n(b)})};`,
		},
		KEY,
	],
	"a dependency that imports pi": [
		{
			"index.ts": command("key(ctx);", 'import { key } from "kit";'),
			"node_modules/kit/package.json": { name: "kit", exports: "./main.js", peerDependencies: { [AGENT]: "*" } },
			"node_modules/kit/main.js": `export const key = (c) => ${use("c")};`,
		},
		KEY,
	],
	"a name that never existed": [command('ctx.ui.notfy("a");'), ["error missing-member notfy"]],
	"an object that pi makes": [
		command(
			"const { session } = await createAgentSession({}); session.modelRegistry.find();",
			`import { createAgentSession } from "${AGENT}";`,
		),
		["error missing-member modelRegistry"],
	],
	"a subclass of pi's": [
		command(
			"class Mine extends Agent { go() { this.streamFn(); } } new Mine().go();",
			`import { Agent } from "${CORE}";`,
		),
		["error missing-member streamFn"],
	],
	"a file with a byte-order mark, CRLF and accents": [
		`\ufeff// é漢😀\r\n${command(`const clé = ctx; ${use("clé")};`).replaceAll("\n", "\r\n")}`,
		KEY,
	],
};

for (const [name, [files, expected]] of Object.entries(FOUND)) {
	test(`finds a fault through ${name}`, async () => assert.deepEqual(await faultsIn(files), expected));
}

const ask = (context) => `${context}.ui.askFirst(1)`;

const QUIET = {
	"a variable that is only named ctx": extension(`const ctx = JSON.parse("{}"); ${ask("ctx")};`),
	"a block that shadows it": command(`{ const ctx = other(); ${ask("ctx")}; }`),
	"a hoisted var that shadows it": command(`(function () { ${ask("ctx")}; if (args) { var ctx = 1; } })();`),
	"a catch parameter that shadows it": command(`try {} catch (ctx) { ${ask("ctx")}; }`),
	"another field of the same object": command(`const deps = { a: ctx, b: other() }; ${ask("deps.b")};`),
	"a helper that returns its argument": command(
		`const same = (v) => (v ? v : {}); same(ctx); ${ask("same(other())")};`,
	),
	"a helper that returns its callback's result": command(
		`const locked = (fn) => { const r = fn(); return r; }; locked(() => ctx); ${ask("locked(() => other())")};`,
	),
	"a copy that supplies the name itself": command("const r = { ...ctx.modelRegistry, getApiKey() {} }; r.getApiKey();"),
	"a handler with bound arguments": extension(
		'const run = (api, text) => api.sendUserMessage(text.trim()); pi.registerCommand("c", { handler: run.bind(null, pi) });',
	),
	"an unused export of a namespace": {
		"index.ts": command("tools.fine();", 'import * as tools from "./tools.ts";'),
		"tools.ts": `import { AuthStorage } from "${AGENT}"; export function fine() {} export function unused() { AuthStorage.create(); }`,
	},
	"a polyfill": command("ctx.modelRegistry.getApiKey ??= () => 1; ctx.modelRegistry.getApiKey();"),
	"a mark that it puts on pi's object": extension("pi.mine = () => 1; pi.mine();"),
	"a subclass's own members": command(
		"class Mine extends Agent { streamFn() {} go() { this.streamFn(); } } new Mine().go();",
		`import { Agent } from "${CORE}";`,
	),
	"a function that nothing calls": command(
		"",
		`import { AuthStorage } from "${AGENT}"; export function unused() { AuthStorage.create(); }`,
	),
	"a file that is imported for its types alone": {
		"index.ts": command("let a: Shape;", 'import { Shape } from "./types";'),
		"types.ts": `import { AuthStorage } from "${AGENT}"; AuthStorage.create(); export interface Shape {}`,
	},
	"a type from a subpath that is not served": command(
		"let a: Options;",
		`import { Options } from "${AI}/providers/anthropic";`,
	),
	"typeof in a type": command("let a: typeof AuthStorage;", `import { AuthStorage } from "${AGENT}";`),
	"an ES module that ships its own pi": {
		"index.mjs": command("AuthStorage.create();", `import { AuthStorage } from "${AGENT}";`),
		[`node_modules/${AGENT}/package.json`]: { name: AGENT },
		[`node_modules/${AGENT}/index.js`]: "",
	},
	"a member that the types hide and the object has": command("ctx.sessionManager.appendMessage({});"),
	"a private member of the screen": command("ctx.ui.custom((tui) => tui.previousLines.length);"),
	"names that every object has": command(
		'ctx.hasOwnProperty("a"); ctx.ui.notify.call(ctx.ui, "a"); ctx.constructor.name;',
	),
};

for (const [name, files] of Object.entries(QUIET)) {
	test(`stays quiet about ${name}`, async () => assert.deepEqual(await faultsIn(files), []));
}

test("a telling path on a value of unknown origin is doubt", async () => {
	assert.deepEqual(await faultsIn(extension(`${use("globalThis.kept")};`)), ["warning missing-member getApiKey"]);
	assert.deepEqual(await faultsIn(extension("globalThis.kept.modelRegistry.mine();")), []);
});

test("places a fault by UTF-16 column, and gives its date and replacement", async () => {
	const { faults } = await factsOf(command(`/* 😀 */ ${use("ctx")};`));
	const { location, change, use: kind } = faults.find(({ symbol }) => symbol === "getApiKey");
	assert.deepEqual([location.line, location.column, kind], [4, 28, "runtime-call"]);
	assert.deepEqual(
		[change.kind, change.version, change.replacement],
		["renamed", "0.63.0", "getApiKeyAndHeaders, getApiKeyForProvider"],
	);
});

test("tells a late registration from one made while loading", async () => {
	const { registrations } = await factsOf(
		extension(`const add = (name) => pi.registerCommand(name, { handler() {} });
		["a"].forEach((name) => pi.registerFlag(name, {}));
		pi.on("session_start", () => { add("b"); pi.registerTool({ name: \`mcp_\${x}\` }); });`),
	);
	const summary = registrations.map(({ capability, isLate }) => `${capability} ${isLate}`).sort();
	assert.deepEqual(summary, ["command:b true", "event:session_start false", "flag:a false", "tool:mcp_* true"]);
});

test("lists as used only what the code cannot do without", async () => {
	const imports = `import { getAgentDir, Theme } from "${AGENT}";`;
	const { uses } = await factsOf(
		command(
			'let t: Theme; getAgentDir(); ctx.ui.confirm("a"); ctx.ui.setTitle?.("a"); try { ctx.abort(); } catch {}',
			imports,
		),
	);
	assert.deepEqual(uses, ["ctx.ui.confirm", "pi-coding-agent.getAgentDir", "pi.registerCommand"]);
});

test("a name that no pi has is doubt on an object that a library is given, and a removed name is not", async () => {
	const library = { "node_modules/kit/index.js": "exports.extend = (ctx) => { ctx.shout = () => {}; };" };
	const verdict = (body, imports) => faultsIn({ "index.ts": command(body, imports), ...library });
	for (const [imports, call] of [
		['import { extend } from "kit";', "extend(ctx)"],
		['import * as kit from "kit";', "kit.extend(ctx)"],
		['const { extend } = require("kit");', "extend(ctx)"],
	]) {
		assert.deepEqual(await verdict(`${call}; ctx.shout();`, imports), ["warning missing-member shout"]);
		assert.deepEqual(await verdict(`${call}; ${use("ctx")};`, imports), KEY);
	}
	const onlyLogged = await verdict("inspect(ctx); ctx.shout();", 'import { inspect } from "node:util";');
	assert.deepEqual(onlyLogged, ["error missing-member shout"]);
});
