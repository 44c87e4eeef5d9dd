// The samples under load/ and projects/.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ours } from "../gate/project.ts";
import { assertValidReport } from "../support/report-schema.ts";
import { SAMPLES, Sandbox, unwrapped } from "../support/sandbox.ts";

const cases = JSON.parse(readFileSync(join(SAMPLES, "cases.json"), "utf8"));

/** Each sample's errors and warnings, with their lines. */
const FINDINGS = {
	"load/throws": ["error load-failed @4"],
	"load/exits-with-zero": ["error load-exited @4"],
	"load/hangs": ["error load-hung @1"],
	"load/syntax-error": ["error load-failed @5"],
	"load/no-default-export": ["error load-failed @1"],
	"load/missing-package": ["error load-failed a-package-that-is-not-installed @2"],
	"load/extends-removed-class": ["error load-failed TUI @2"],
	"load/same-tool-twice": ["error duplicate-registration tool:lookup @5"],
	"load/same-command-twice": ["warning duplicate-command command:notes @4"],
	"load/shadows-built-in-command": ["warning shadowed-command command:settings @4"],
	"load/leaves-a-timer": ["warning background-work @4"],
	"projects/core-throws": ["error load-failed @4", "error requirement-unmet core:policy @24"],
	"projects/core-entry-missing": ["error requirement-unmet core:policy @24", "error entry-missing guard.ts @6"],
	"projects/core-lacks-declared-tool": ["error capability-missing tool:audit @15"],
	"projects/core-out-of-range": ["error out-of-range >=0.83.0 <0.84.0 @8", "error requirement-unmet core:policy @24"],
	"projects/core-listens-to-removed-event": ["error missing-event session_switch @4"],
	"projects/core-requires-broken-optional": ["error requirement-unmet core:store @11", "error load-failed @4"],
	"projects/cycle": ["error requirement-cycle guard -> notes -> guard @10"],
	"projects/capability-declared-twice": ["error capability-declared-twice core:policy @26"],
	"projects/optional-throws": ["error requirement-unmet core:store @24", "error load-failed @4"],
	"projects/optional-out-of-range": ["error out-of-range <1.0.0 @21"],
};

function placed({ findings }) {
	return findings
		.filter(({ severity }) => severity !== "note")
		.map(({ severity, code, symbol, location }) =>
			[severity, code, symbol, `@${location.line}`].filter(Boolean).join(" "),
		);
}

for (const { sample, truth, paths = ["."], args = [] } of cases.filter(({ sample }) => sample.startsWith("load/"))) {
	test(sample, async () => {
		const { exit, report } = await Sandbox.ofSample(sample).json([...paths, ...args]);
		assertValidReport(report);
		assert.deepEqual([exit, placed(report)], [truth === "broken" ? 1 : 0, FINDINGS[sample] ?? []]);
	});
}

for (const { sample, exit, mentions = "", gate } of cases.filter(({ sample }) => sample.startsWith("projects/"))) {
	test(sample, async () => {
		const box = Sandbox.ofSample(sample);
		const checked = await box.json(["--approve"]);
		assertValidReport(checked.report);
		assert.deepEqual([checked.exit, placed(checked.report)], [exit, FINDINGS[sample] ?? []]);
		assert.ok(checked.stdout.includes(mentions));
		const started = await box.gate(["--approve"]);
		assert.deepEqual([started.exit, ours(started.commands)], [exit, gate.with]);
		if (!gate.starts) assert.ok(unwrapped(started.stderr).includes(mentions));
	});
}
