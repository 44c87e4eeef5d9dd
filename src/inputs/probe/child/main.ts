// The probe's process for a pi that has a script. Its argument is that script.
import nodeModule from "node:module";
import { pathToFileURL } from "node:url";

// The same cache as pi's own start, so the two warm it for each other.
nodeModule.enableCompileCache?.();
// Extensions find pi through the script's path, as they do in a real start.
process.argv.splice(1, 1);
const script = pathToFileURL(process.argv[1] ?? "");
const [pi, { serve }] = await Promise.all([import(new URL("index.js", script).href), import("./serve.ts")]);
await setUpAsPiDoes();
await serve(pi);

/**
 * pi's script sets variables, the title and the proxy, in another way in each release, and then calls
 * `main(process.argv…)`. So it is run, and stopped where it asks for its arguments.
 */
async function setUpAsPiDoes(): Promise<void> {
	const { argv } = process;
	const stop = new Error("pi is set up.");
	const get = (): never => {
		throw stop;
	};
	Object.defineProperty(process, "argv", { get, configurable: true });
	try {
		await import(script.href);
	} catch (error) {
		if (error !== stop) throw error;
	} finally {
		Object.defineProperty(process, "argv", { value: argv, writable: true });
	}
}
