#!/usr/bin/env node
// The executable. The build joins `dispatch.ts` and all that it imports into the bundle.
import nodeModule from "node:module";

nodeModule.enableCompileCache?.();
const { dispatch }: typeof import("./dispatch.ts") = nodeModule.createRequire(import.meta.url)("./bundle.cjs");
await dispatch(process.argv.slice(2));
