// A fallback is healthy, a guard with nothing behind it is a warning, and no guard is an error.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extension } from "../support/sandbox.ts";
import { AGENT, AI, command, factsOf, faultsIn } from "../support/source.ts";

const withRegistry = (body) =>
	command(
		`const r = ctx.modelRegistry;\n${body}`,
		`import * as host from "${AGENT}"; import { VERSION } from "${AGENT}"; import { lt } from "semver";`,
	);
const NEW = 'r.getApiKeyForProvider("a")';

const CASES = {
	healthy: [
		`function older(a, b) { const x = a.split(".").map(Number), y = b.split(".").map(Number); for (let i = 0; i < 3; i++) { if (x[i] !== y[i]) return x[i] < y[i]; } return false; } if (older(VERSION, "0.63.0")) r.getApiKey();`,
		`const pick = (x) => (typeof x.getApiKey === "function" ? x : undefined); const old = pick(r); if (old) return old.getApiKey(); return ${NEW};`,
		`if (typeof r.getApiKey === "function") r.getApiKey(); else ${NEW};`,
		`if (r.getApiKey) return r.getApiKey(); return ${NEW};`,
		`if (!r.getApiKey) return ${NEW}; return r.getApiKey();`,
		`const key = r.getApiKey?.() ?? ${NEW};`,
		`const key = r.getApiKeyForProvider?.("a") ?? r.getApiKey();`,
		"const get = r.getApiKeyForProvider ?? r.getApiKey; get();",
		"const get = r.getApiKey || mine; get();",
		"const { getApiKey = mine } = r; getApiKey();",
		"let get = r.getApiKey; if (!get) get = mine; get();",
		"const old = r.getApiKey; const get = old ? old : mine; get();",
		`const isOld = "getApiKey" in r; isOld ? r.getApiKey() : ${NEW};`,
		`const isNew = () => typeof r.getApiKeyForProvider === "function"; if (isNew()) ${NEW}; else r.getApiKey();`,
		`if (has(r, "getApiKey")) r.getApiKey(); else ${NEW};`,
		`const legacy = () => r.getApiKey(); if (r.getApiKeyForProvider) ${NEW}; else legacy();`,
		`if (VERSION.startsWith("0.5")) r.getApiKey(); else ${NEW};`,
		`const [major, minor] = VERSION.split(".").map(Number); if (major === 0 && minor < 63) r.getApiKey(); else ${NEW};`,
		`if (lt(readVersion(), "0.63.0")) r.getApiKey(); else ${NEW};`,
		`try { return await r.getApiKey(); } catch { return await ${NEW}; }`,
		`try { return await r.getApiKey(); } catch {} return ${NEW};`,
		`let key; try { key = r.getApiKey(); } catch {} key ??= ${NEW};`,
		`try { ${NEW}; } catch { r.getApiKey(); }`,
		`const old = () => r.getApiKey(); try { old(); } catch { ${NEW}; }`,
		`const caps = { old: typeof r.getApiKey === "function" }; if (caps.old) r.getApiKey(); else ${NEW};`,
		`let isOld = false; if (r.getApiKey) isOld = true; if (isOld) r.getApiKey(); else ${NEW};`,
		`const get = (isOld) => (isOld ? r.getApiKey() : ${NEW}); get("getApiKey" in r);`,
		`function isOld(x) { if (!x) return false; return !!x.getApiKey; } if (isOld(r)) r.getApiKey(); else ${NEW};`,
		`class A { ok = !!r.getApiKey; go() { this.ok ? r.getApiKey() : ${NEW}; } } new A().go();`,
		`const api = r.getApiKey ? "old" : "new"; if (api === "old") r.getApiKey(); else ${NEW};`,
		`if (r && typeof r.getProviderAuth === "function") ${NEW}; else r.getApiKey();`,
		`if (r.runtime) ${NEW}; else r.getApiKey();`,
		`typeof r.getApiKey < "u" ? r.getApiKey() : ${NEW};`,
		`const old = () => r.getApiKey(); const get = r.getApiKey ? old : mine; get();`,
		`class Old { get() { r.getApiKey(); } } (r.getApiKey ? new Old() : mine).get();`,
		`function atLeast(n) { const [major, minor] = VERSION.split("."); if (!minor) return false; return major > 0 || minor >= n; } if (atLeast(63)) ${NEW}; else r.getApiKey();`,
		`try { return r.getApiKey(); } catch (error) { if (isMissing(error)) return ${NEW}; throw error; }`,
		`const old = async () => r.getApiKey(); await old().then(use, () => ${NEW});`,
		`const isFunction = (v) => typeof v === "function"; if (isFunction(r.getProviderAuth)) ${NEW}; else r.getApiKey();`,
		"use({ getApiKey: (model) => r.getApiKey(model) });",
	],
	warning: [
		`const auth = r.getProviderAuth ? await r.getProviderAuth("a") : undefined; use(auth ? auth.key : r.getApiKey());`,
		"try { a(); b(); c(); d(); r.getAll(); } catch { r.getApiKey(); }",
		"if (process.env.LEGACY) r.getApiKey();",
		"try { a(); b(); c(); d(); e(); r.getApiKey(); } catch { showError(); }",
		"if (isOld(VERSION)) r.getApiKey();",
		"try { r.getApiKey(); } catch { return { ok: false }; }",
		'try { r.getApiKey(); } catch { return fail("no key"); }',
		"try { for (const m of all) { if (!m) continue; r.getApiKey(m); } } catch {} draw();",
		"try { r.getApiKey(); all.map((m) => { return m.id; }); } catch {} draw();",
		"const ask = () => r.getApiKey(); try { return ask(); } catch (error) { if (args) return plain(); return plain(error); }",
		"try { r.getApiKey(); } catch { failedAt = Date.now(); }",
		"try { r.getApiKey(); } catch (error) { state.error = error; draw(); }",
		"const old = async () => r.getApiKey(); old().then(done).catch(() => done(null));",
		"use(r.getApiKey ? r.getApiKey() : undefined);",
		"r.getApiKey?.();",
		'const key = r.getApiKey?.() ?? "";',
		"r.getApiKey && r.getApiKey();",
		'if (typeof r.getApiKey === "function") use(r.getApiKey());',
		"if (!r.getApiKey) return; use(r.getApiKey());",
		"try { r.getApiKey(); } catch (error) { console.error(error); }",
		"try { return r.getApiKey(); } catch { return undefined; }",
		"const old = async () => r.getApiKey(); await old().catch(() => {});",
	],
	error: [
		`if (Number(VERSION.split(".")[1]) < 63) r.getApiKey(); else ${NEW};`,
		"if (process.env.OFF) return; r.getApiKey();",
		'if (lt(process.versions.node, "20.0.0")) return; r.getApiKey();',
		'try { r.getApiKey(); } catch { ctx.ui.notify("No key", "error"); }',
		"try { r.getApiKey(); } catch (error) { output.errorMessage = error.message; stream.end(); }",
		'if (lt(VERSION, "0.50.0")) throw new Error("too old"); r.getApiKey();',
		'if (config.version !== "1.0.0") return; r.getApiKey();',
		'const reply = await fetch(url, { headers: { agent: "pi/" + VERSION } }); if (!reply.ok) return; r.getApiKey();',
		"const canAsk = () => !!ctx.ui.select; if (args && canAsk()) return; r.getApiKey();",
		"const isNew = !!r.getProviderAuth; const skip = args && isNew; if (skip) return; r.getApiKey();",
		'if (!(await confirm(ctx, "Delete?"))) return; r.getApiKey();',
		'if (!needsScreen(ctx, "usage")) return; r.getApiKey();',
		'const isFunction = (v) => typeof v === "function"; isFunction(r.getProviderAuth); if (isFunction(args)) return; r.getApiKey();',
		"let get; if (args) get = r.getApiKey; else get = r.getApiKey; get();",
		"if (args) r.getApiKey();",
		"ctx?.modelRegistry?.getApiKey();",
		"if (r.getApiKeyForProvider) r.getApiKey();",
		"try { r.getApiKey(); } finally { done(); }",
		"try { r.getApiKey(); } catch (error) { throw new Error(error); }",
		'try { r.getApiKey(); } catch (error) { ctx.ui.notify(error.message, "error"); }',
		"try { setTimeout(() => r.getApiKey()); } catch { other(); }",
		`const old = () => r.getApiKey(); try { old(); } catch { ${NEW}; } old();`,
	],
};

for (const [severity, bodies] of Object.entries(CASES)) {
	for (const body of bodies) {
		const expected = severity === "healthy" ? [] : [`${severity} missing-member getApiKey`];
		test(`${severity}: ${body}`, async () => assert.deepEqual(await faultsIn(withRegistry(body)), expected));
	}
}

test("judges an import of a module that is too new by its guard", async () => {
	const on = (body, files = {}) => faultsIn({ "index.ts": command(body), ...files }, "0.79.10");
	const [compat, root] = [`import("${AI}/compat")`, `import("${AI}")`];
	assert.deepEqual(await on(`await ${compat};`), [`error missing-module ${AI}/compat`]);
	assert.deepEqual(await on(`try { await ${compat}; } catch {}`), [`warning missing-module ${AI}/compat`]);
	assert.deepEqual(await on(`await ${compat}.catch(() => ${root});`), []);
	assert.deepEqual(await on(`(await ${compat}.catch(() => null)) ?? (await ${root});`), []);
	assert.deepEqual(await on(`for (const load of [() => ${compat}, () => ${root}]) await attempt(load);`), []);
	assert.deepEqual(await on(`await ${root}; await ${compat};`), [`error missing-module ${AI}/compat`]);
	assert.deepEqual(await on(`try { await ${root}; } catch { await ${compat}; }`), []);
	assert.deepEqual(
		await on(`try { return await import("./new.ts"); } catch { return ${root}; }`, {
			"new.ts": `export * from "${AI}/compat";`,
		}),
		[],
	);
});

test("judges a member that is too new by what comes of it", async () => {
	const on = (body) => faultsIn(command(body), "0.74.0");
	assert.deepEqual(await on("ctx.isProjectTrusted();"), ["error missing-member isProjectTrusted"]);
	assert.deepEqual(await on("count(ctx.scopedModels); function count(all) { return all.length; }"), [
		"error missing-member scopedModels",
	]);
	assert.deepEqual(await on('if (ctx.mode === "tui") show();'), ["warning missing-member mode"]);
	assert.deepEqual(await on('if (ctx.mode !== "tui") return; show();'), ["error missing-member mode"]);
	assert.deepEqual(
		await on('const ask = () => { if (ctx.mode !== "tui") return; return panel(); }; ask() ?? plain();'),
		["warning missing-member mode"],
	);
	assert.deepEqual(await on('if (ctx.mode === "rpc") return; show();'), []);
	assert.deepEqual(await on("if (ctx.isProjectTrusted?.() !== false) load();"), []);
	assert.deepEqual(await on("use(Array.isArray(ctx.scopedModels) ? ctx.scopedModels.map(f) : all());"), []);
	assert.deepEqual(await on("use((ctx.scopedModels?.length ?? 0) > 0 ? ctx.scopedModels.map(f) : all());"), []);
	assert.deepEqual(await on('if (ctx.mode === undefined ? ctx.hasUI : ctx.mode === "tui") show();'), []);
	assert.deepEqual(await on('if (ctx.mode && ctx.mode !== "tui") return; show();'), []);
	assert.deepEqual(await on("const trusted = ctx.isProjectTrusted?.() ?? true;"), []);
	assert.deepEqual(await on("const names = new Set(pi.getMcpServers?.().map(nameOf)); names.has(args);"), []);
	assert.deepEqual(await on('ctx.ui.setWorkingIndicator && pi.registerEntryRenderer?.("a", draw);'), [
		"warning missing-member registerEntryRenderer",
	]);
});

test("judges a dead event by what else does its job", async () => {
	const on = (body, version) => faultsIn(extension(body), version);
	assert.deepEqual(
		await on('pi.on("session_start", () => { load(); draw(); }); pi.on("session_switch", () => draw());'),
		[],
	);
	assert.deepEqual(await on('pi.on("session_start", () => load()); pi.on("session_switch", () => save());'), [
		"warning missing-event session_switch",
	]);
	assert.deepEqual(await on('pi.on("turn_end", () => save()); pi.on("session_switch", () => save());'), [
		"error missing-event session_switch",
	]);
	assert.deepEqual(await on('pi.on("agent_end", () => save()); pi.on("agent_settled", () => save());', "0.79.10"), []);
	assert.deepEqual(await on('pi.on("agent_settled", () => save());', "0.79.10"), ["error missing-event agent_settled"]);
	assert.deepEqual(await on('pi.on("agent_start", () => draw(1)); pi.on("agent_settled", () => draw(0));', "0.79.10"), [
		"warning missing-event agent_settled",
	]);
	assert.deepEqual(await on('pi.on("agent_end", () => save()); pi.on("agent_settled", (e) => e.a++);', "0.79.10"), [
		"error missing-event agent_settled",
	]);
	assert.deepEqual(await on('const host = pi as any; host.on("approval_asked", () => save());'), [
		"error missing-event approval_asked",
	]);
	assert.deepEqual(await on('pi.on("session_end", () => save());'), ["error missing-event session_end"]);
});

test("an option that pi ignores is fine beside its successor", async () => {
	const on = (options) =>
		faultsIn(command(`createAgentSession(${options});`, `import { createAgentSession } from "${AGENT}";`));
	assert.deepEqual(await on("{ ...(args ? { modelRegistry: ctx.modelRegistry } : {}) }"), [
		"warning ignored-option modelRegistry",
	]);
	assert.deepEqual(await on("{ modelRegistry: ctx.modelRegistry, modelRuntime: runtime }"), []);
	assert.deepEqual(await on("{ mine: 1 }"), []);
	const later = (keys) =>
		`(() => { const options = { cwd: "." }; ${keys.map((key) => `options.${key} = a;`).join(" ")} return options; })()`;
	assert.deepEqual(await on(later(["modelRegistry"])), ["warning ignored-option modelRegistry"]);
	assert.deepEqual(await on(later(["modelRegistry", "modelRuntime"])), []);
});

test("a timer is stale unless shutdown can stop it or disarm it", async () => {
	const on = (timer, shutdown) =>
		faultsIn(
			extension(
				`let t, live = true; pi.on("session_start", (_, ctx) => { ${timer} }); pi.on("session_shutdown", () => { ${shutdown} });`,
			),
		);
	const interval = 't = setInterval(() => live && ctx.ui.setStatus("a"), 9);';
	assert.deepEqual(await on(interval, 'console.log("bye"); save();'), ["warning stale-context setInterval"]);
	assert.deepEqual(await on("const tick = () => { ctx.cwd; t = setTimeout(tick, 9); }; tick();", ""), [
		"warning stale-context setTimeout",
	]);
	for (const shutdown of ["live = false;", "const stop = () => clearInterval(t); stop();", "timers.dispose();"])
		assert.deepEqual(await on(interval, shutdown), []);
	assert.deepEqual(await on("setTimeout(() => ctx.cwd, 9);", ""), []);
	assert.deepEqual(await on("setInterval(() => { try { ctx.cwd; } catch {} }, 9);", ""), []);
});

test("a schedule that only the user cancels is stale, and a spinner is not", async () => {
	const timer = (pace) =>
		faultsIn(
			extension(
				`let t; const stop = () => clearInterval(t);
				pi.registerCommand("a", { handler: (args) => { t = setInterval(() => pi.appendEntry("a"), ${pace}); } });
				pi.registerCommand("b", { handler: stop });`,
			),
		);
	assert.deepEqual(await timer("Number(args)"), ["warning stale-context setInterval"]);
	assert.deepEqual(await timer("80"), []);
});

test("follows a timer's callback through the options of a helper in another file", async () => {
	const files = {
		"index.ts": command("set(pi, args);", 'import { set } from "./set.ts";'),
		"set.ts": `import { every } from "./every.ts";
			export function set(pi, text) { every({ ms: Number(text), onFire: () => pi.sendUserMessage(text) }); }`,
		"every.ts":
			"export function every(options) { const { ms, onFire } = options; setInterval(() => { onFire(); }, ms); }",
	};
	assert.deepEqual(await faultsIn(files), ["warning stale-context setInterval"]);
});

test("a file that is loaded only with a variable set is judged as such, whatever names the variable", async () => {
	const files = {
		"index.ts": `import { MODE } from "./names.ts";
			const other = process.env[MODE] === "1" ? (await import("./other.ts")).default : undefined;
			export default (pi) => other?.(pi);`,
		"names.ts": 'export const MODE = "OTHER_MODE";',
		"other.ts": command("ctx.modelRegistry.getApiKey();"),
	};
	assert.deepEqual(await faultsIn(files), ["warning missing-member getApiKey"]);
});

test("a context lives on where the replacement was cancelled", async () => {
	const body = 'const { cancelled } = await ctx.newSession(); if (!cancelled) return; ctx.ui.notify("a");';
	assert.deepEqual(await faultsIn(command(body)), []);
});

test("dates a method by its own class, not by one that took over some of its work", async () => {
	const [fault] = (await factsOf(command("ctx.modelRegistry.complete();"), "0.80.10")).faults;
	assert.match(fault.message, /^ctx.modelRegistry.complete needs pi 0.84.0,/);
});

test("says that only a command's context can replace the session", async () => {
	const [fault] = (await factsOf(extension('pi.on("agent_end", (_, ctx) => ctx.newSession());'))).faults;
	assert.deepEqual(
		[fault.severity, fault.advice],
		["error", "Only a command's handler gets a context that has it. Do this in a command."],
	);
});
