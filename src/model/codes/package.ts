// The codes of what a package ships. docs/findings/package.md has a section for each.
import type { Traits } from "./traits.ts";

export const PACKAGE_CODES = {
	"package-incomplete": { title: "Package without its extensions" },
	"not-published": { title: "File that npm leaves out" },
	"no-manifest": { title: "Package that names no extension" },
	"dev-dependency-imported": { title: "Dev dependency needed at run time" },
	"host-package-dependency": { title: "pi's own package as a dependency" },
} satisfies Record<string, Traits>;
