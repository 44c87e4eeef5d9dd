// What installed a pi is told from where it lies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { installationOf } from "../../src/inputs/host/installation.ts";
import { Disk } from "../../src/platform/disk.ts";
import { Sandbox } from "../support/sandbox.ts";

const PACKAGE = "node_modules/@earendil-works/pi-coding-agent";

test("each tool's layout is recognised", () => {
	const box = new Sandbox({ "install/managed-install.json": {}, "app/package.json": {}, "npm/pi.cmd": "" });
	const managedBy = (manager) => ({ by: "version-manager", manager });
	const expected = {
		[`/usr/local/lib/${PACKAGE}`]: { by: "npm", prefix: "/usr/local" },
		[`/h/.asdf/installs/nodejs/24.1.0/lib/${PACKAGE}`]: { by: "npm", prefix: "/h/.asdf/installs/nodejs/24.1.0" },
		[box.path(`npm/${PACKAGE}`)]: { by: "npm", prefix: box.path("npm") },
		[box.path(`install/releases/1.12.0/${PACKAGE}`)]: { by: "installer", root: box.path("install") },
		[box.path(`app/node_modules/.pnpm/pi@1.12.0/${PACKAGE}`)]: { by: "project", folder: box.path("app") },
		[`/h/.local/share/pnpm/global/5/.pnpm/pi@1.12.0/${PACKAGE}`]: { by: "pnpm" },
		[`/h/.bun/install/global/${PACKAGE}`]: { by: "bun" },
		[`/h/.config/yarn/global/${PACKAGE}`]: { by: "yarn" },
		[`/nix/store/abc-pi-1.12.0/lib/${PACKAGE}`]: { by: "nix" },
		[`/opt/homebrew/Cellar/pi/1.12.0/libexec/lib/${PACKAGE}`]: { by: "homebrew" },
		[`/h/.volta/tools/image/packages/pi/lib/${PACKAGE}`]: managedBy("volta"),
		"/h/.local/share/mise/installs/pi/1.12.0/pi": managedBy("mise"),
		"/h/.asdf/installs/pi/1.12.0/bin/pi": managedBy("asdf"),
		"/opt/pi/pi": { by: "binary" },
		"/h/src/pi/packages/coding-agent": undefined,
	};
	const told = Object.keys(expected).map((path) => {
		const script = path.endsWith("/pi") ? undefined : `${path}/dist/cli.js`;
		return [path, installationOf(new Disk(), { path, script, appName: "pi" })];
	});
	assert.deepEqual(Object.fromEntries(told), expected);
});
