// The probe's process for a pi that Node runs. Its argument is the script that `pi` starts.
import nodeModule from "node:module";
import { pathToFileURL } from "node:url";

// The same cache as pi's own start, so the two warm it for each other.
nodeModule.enableCompileCache?.();
// Extensions find pi through the script's path, as they do in a real start.
process.argv.splice(1, 1);
const [pi, { serve }] = await Promise.all([
	import(new URL("index.js", pathToFileURL(process.argv[1] ?? "")).href),
	import("./serve.ts"),
]);
await serve(pi);
