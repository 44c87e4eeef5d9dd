// Extensions of growing size, for the benchmark.

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** Every fifth function is handed pi's context. */
function withFunctions(name: string, count: number): string {
	const helper = (index: number): string => `function step${index}(value, options) {
	const parts = String(options?.label ?? "step ${index}").split(" ").map((word) => word.trim());
	if (parts.length > 3) return { index: ${index}, text: parts.join("-"), size: parts.length };
	return value.ui?.notify(parts.join(" "));
}\n`;
	const calls = upTo(count).map((index) => `step${index}(${index % 5 === 0 ? "ctx" : "{}"});`);
	const command = `pi.registerCommand("${name}", { handler: async (args, ctx) => {\n${calls.join("\n")}\n} })`;
	return `${upTo(count).map(helper).join("")}export default (pi) => ${command};\n`;
}

/** Half are commands and half are event handlers, and all share one helper. */
function withHandlers(count: number): string {
	const handler = (index: number): string =>
		index % 2 === 0
			? `pi.registerCommand("c${index}", { handler: async (args, ctx) => show(ctx, args) });`
			: `pi.on("turn_end", (event, ctx) => { if (ctx.hasUI) show(ctx, String(event.turnIndex)); });`;
	const helper = "const show = (ctx, text) => ctx.ui.notify(text);";
	return `${helper}\nexport default (pi) => {\n${upTo(count).map(handler).join("\n")}\n};\n`;
}

function withTable(megabytes: number): string {
	const numbers = upTo((megabytes * 2 ** 20) / 7).map((index) => 100_000 + (index % 900_000));
	return `const table = [${numbers}];\nexport default (pi) => pi.on("turn_end", (event) => table[event.turnIndex]);\n`;
}

export const GROWING: Record<string, () => string[]> = {
	"20 extensions of 240 lines": () => upTo(20).map((index) => withFunctions(`e${index}`, 40)),
	"200 extensions of 240 lines": () => upTo(200).map((index) => withFunctions(`e${index}`, 40)),
	"One of 24,000 lines (1.1 MB)": () => [withFunctions("e", 4000)],
	"One of 228,000 lines (10.1 MB)": () => [withFunctions("e", 38_000)],
	"1,000 handlers": () => [withHandlers(1000)],
	"10,000 handlers": () => [withHandlers(10_000)],
	"An array literal of 10 MB": () => [withTable(10)],
};
