// What the surface holds beyond names, and what it leaves in doubt on a pi without type files.
import assert from "node:assert/strict";
import { cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { shippedInstall, targetOf } from "../../src/inputs/surface/target.ts";
import { kindsOf, stringsOf } from "../../src/model/kinds.ts";
import { memberOf, modelsOf } from "../../src/model/surface.ts";
import { extension, PI, ROOT, Sandbox } from "../support/sandbox.ts";

test("the shipped history holds kinds, allowed strings, read-only marks and model ids", () => {
	const [old, now] = ["0.84.4", "1.12.0"].map((version) => targetOf(shippedInstall(version)).surface);
	const kinds = (type, name) => kindsOf(now, now[type][name]);
	assert.deepEqual(kinds("ExtensionUIContext.setWidget", "(1)"), ["undefined", "list", "function"]);
	assert.deepEqual(kinds("ToolDefinition.execute", "()"), ["object", "promise"]);
	assert.deepEqual(kinds("ToolDefinition", "renderCall"), ["undefined", "function"]);
	assert.deepEqual(stringsOf(now["ExtensionUIContext.notify"]["(1)"]), ["error", "info", "warning"]);
	assert.deepEqual([now.ExtensionContext.model.readOnly, now.AgentState.model.readOnly], ["getter", undefined]);
	assert.deepEqual(
		[old, now].map((surface) => !!memberOf(surface, modelsOf("openai-codex"), "gpt-5.4")),
		[true, false],
	);
});

test("on a later release without type files, what only they could tell is a warning and the rest an error", async () => {
	const sandbox = new Sandbox({
		"new.ts": extension(`pi.on("model_chosen", (event) => event.model);
			pi.on("session_start", (event, ctx) => ctx.ui.notify(event.cause.trim() + ctx.modelRegistry.engine.name));`),
		"gone.ts": extension('pi.on("turn_end", (_, ctx) => ctx.modelRegistry.getApiKey(ctx.model));'),
	});
	const folder = join(sandbox.root, "pi");
	cpSync(join(PI, "dist"), join(folder, "dist"), { recursive: true, filter: (path) => !/\.(map|d\.ts)$/.test(path) });
	symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
	const manifest = JSON.parse(readFileSync(join(PI, "package.json"), "utf8"));
	writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version: "2.0.0" }));
	for (const file of globSync(join(folder, "dist/bundle/**/*.js"))) {
		const renamed = readFileSync(file, "utf8").replaceAll("model_select", "model_chosen");
		writeFileSync(file, renamed.replaceAll("this.runtime=runtime", "this.engine=this.runtime=runtime"));
	}

	const { codes, report } = await sandbox.json(["new.ts", "gone.ts", "--static", "--pi", folder]);
	assert.deepEqual(codes.sort(), [
		"error missing-member getApiKey",
		"warning missing-event model_chosen",
		"warning missing-member cause",
	]);
	assert.ok(report.skipped.some(({ check }) => check === "surface"));
});
