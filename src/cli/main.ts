#!/usr/bin/env node
// The executable. It loads only the command that is asked for.
import nodeModule from "node:module";

nodeModule.enableCompileCache?.();
await (await import("./dispatch.ts")).dispatch(process.argv.slice(2));
