// The codes of what a load or a session shows. docs/findings/load.md has a section for each.
import type { Traits } from "./traits.ts";

export const LOAD_CODES = {
	"load-failed": { title: "Fails to load", failsLoad: true, stopsPi: true, isAboutCode: true },
	"load-exited": { title: "Exits while loading", failsLoad: true, stopsPi: true, isAboutCode: true },
	"load-hung": { title: "Never finishes loading", failsLoad: true, stopsPi: true, isAboutCode: true },
	"load-crashed": { title: "Crashes pi after loading", failsLoad: true, stopsPi: true, isAboutCode: true },
	"invalid-provider": { title: "Provider that pi rejects", stopsPi: true, isAboutCode: true },
	"unknown-provider-api": { title: "Provider API that nothing implements", isAboutCode: true },
	"invalid-tool": { title: "Tool that cannot be called", isAboutCode: true },
	"unportable-schema": { title: "Schema that providers refuse" },
	"duplicate-registration": { title: "Name registered twice", stopsPi: true },
	"duplicate-command": { title: "Command registered twice" },
	"shadowed-command": { title: "Command hidden by a built-in" },
	"shortcut-clash": { title: "Shortcut already taken" },
	"background-work": { title: "Background work started while loading" },
	"package-not-installed": { title: "Package not installed" },
	"handler-threw": { title: "Throws during a session", isAboutCode: true },
	"line-too-wide": { title: "Line wider than the terminal", isAboutCode: true },
	"request-damaged": { title: "Model's request loses its prompt or tools", isAboutCode: true },
	"never-exits": { title: "Keeps pi from exiting", isAboutCode: true },
} satisfies Record<string, Traits>;
