// `--types` on code that is right, and on code that is not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { piFolder, Sandbox } from "../support/sandbox.ts";

const SOURCE = `import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Static, StringEnum, Type } from "@earendil-works/pi-ai";
const parameters = Type.Object({ state: StringEnum(["on", "off"] as const) });
export default function (pi: ExtensionAPI) {
	let model = null;
	pi.on("session_start", async (_event, ctx) => {
		model = ctx.model;
		if (!model) return;
		const auth = await ctx.modelRegistry.getApiKeyAndHeaders(model);
		if (!auth.ok) ctx.ui.notify(auth.error, "error");
		ctx.ui.setStatus("a", ctx.model.id);
		ctx.ui.setStatus("b", ctx.model.id);
	});
	pi.registerTool({ name: "lamp", label: "Lamp", description: "", parameters, async execute(_id, params) {
		const { state }: Static<typeof parameters> = params;
		const text: string = state;
		return { content: [{ type: "text", text }], details: {} };
	} });
}`;

for (const version of ["0.74.0", "1.12.0"]) {
	test(`--types on pi ${version} narrows unions, knows StringEnum, and reports a real mismatch once`, async () => {
		const { report } = await new Sandbox({ "a.ts": SOURCE }).json([
			"a.ts",
			"--static",
			"--types",
			"--pi",
			await piFolder(version),
		]);
		const errors = report.findings.filter(({ code }) => code === "type-error");
		assert.deepEqual(
			errors.map(({ symbol, location }) => [symbol, location.line]),
			[["TS18048", 11]],
		);
	});
}
