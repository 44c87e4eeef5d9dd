// A release after the last review is judged by its own types, with no rule for what it has changed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkSource } from "../../src/checks/source/index.ts";
import { readOn } from "../../src/engine/summaries.ts";
import { shippedInstall, targetOf } from "../../src/inputs/surface/target.ts";
import { Past } from "../../src/pi/past.ts";
import { Disk } from "../../src/platform/disk.ts";
import { codesOf, PI_VERSION, Sandbox } from "../support/sandbox.ts";
import { command } from "../support/source.ts";

test("a new required argument, a narrower union and a new read-only member are warnings, and an old mismatch stays a note", async () => {
	const surface = structuredClone({ ...targetOf(shippedInstall(PI_VERSION)).surface });
	surface["ExtensionAPI.setSessionName"]["(1)"] = { kinds: "boolean" };
	surface["ExtensionUIContext.notify"]["(1)"].oneOf = "error|info";
	surface.Model.name.readOnly = "declared";
	const past = new Past(targetOf({ ...shippedInstall("2.0.0"), surface }));
	const source = command(
		'pi.setSessionName(args); ctx.ui.notify(args, "warning");\nctx.model.name = args;\npi.sendMessage({ content: args });',
	);
	const entry = new Sandbox({ "a.ts": source }).path("a.ts");

	const [{ faults }] = await readOn({ disk: new Disk(), useCache: false }, entry, [past], (reading) =>
		checkSource(reading),
	);
	assert.deepEqual(codesOf(faults), [
		"warning lost-write name",
		"warning wrong-argument setSessionName",
		"warning wrong-argument notify",
	]);
});
