// Each sample gets the verdict of its label.
import assert from "node:assert/strict";
import { test } from "node:test";
import { filesOf, SOURCE_SAMPLES } from "../support/samples.ts";
import { factsOf, faultsIn } from "../support/source.ts";

for (const { sample, truth, faults: [label] = [], noError, mayWarn, pi } of SOURCE_SAMPLES) {
	test(sample, async () => {
		const { faults } = await factsOf(filesOf(sample), pi);
		const serious = faults.filter(({ severity }) => severity === "error" || (severity === "warning" && !mayWarn));
		if (truth === "healthy") return assert.deepEqual(serious, []);
		const [fault, ...others] = serious.filter(({ symbol }) => symbol === (label.symbol ?? symbol));
		assert.deepEqual(others, []);
		assert.ok(fault.location.file.endsWith(label.file ?? ""));
		if (truth === "broken" || noError) assert.equal(fault.severity, noError ? "warning" : "error");
	});
}

test("at most half of the healthy samples that leave room for doubt get a warning", async () => {
	const doubtful = SOURCE_SAMPLES.filter(({ mayWarn }) => mayWarn);
	const verdicts = await Promise.all(doubtful.map(({ sample, pi }) => faultsIn(filesOf(sample), pi)));
	assert.ok(verdicts.filter((faults) => faults.length > 0).length <= doubtful.length / 2);
});

test("the old order of execute is one finding", async () => {
	assert.deepEqual(await faultsIn(filesOf("hidden/old-execute-order-cascade")), ["error changed-behaviour execute"]);
});
