#!/usr/bin/env node
// The executable. The build makes it CommonJS, and joins `dispatch.ts` and all that it imports into the bundle.
require("node:module").enableCompileCache?.();
const { dispatch }: typeof import("./dispatch.ts") = require("./bundle.js");

/** Node would exit with 0 if the command were left waiting for something that cannot happen. */
function failUnfinished(): void {
	process.exitCode = 2;
}

process.once("beforeExit", failUnfinished);
dispatch(process.argv.slice(2)).finally(() => process.off("beforeExit", failUnfinished));
