// What works in an author's folder, and would not once npm has packed it and pi has installed it.
import type { Fault } from "../../model/finding.ts";
import type { PublishingFlaw } from "../../model/publishing.ts";
import type { Charged, SetUp } from "../input.ts";

export function* publication({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		for (const flaw of extension.publishingFlaws ?? []) {
			const { subject: symbol, location, isDoubtful } = flaw;
			const fault = wordingOf(flaw);
			yield [
				extension,
				{ ...fault, severity: isDoubtful ? "warning" : fault.severity, evidence: "static", symbol, location },
			];
		}
	}
}

function wordingOf({ kind, subject }: PublishingFlaw): Pick<Fault, "code" | "severity" | "message" | "advice"> {
	const include = "Add it to `files` in package.json, or take it out of .npmignore or .gitignore.";
	switch (kind) {
		case "entry-left-out":
			return {
				code: "not-published",
				severity: "error",
				message: `npm pack leaves out ${subject}. pi installs the package, and starts without this extension and without a word.`,
				advice: include,
			};
		case "import-left-out":
			return {
				code: "not-published",
				severity: "error",
				message: `npm pack leaves out ${subject}, so this import fails in the published package.`,
				advice: include,
			};
		case "no-manifest":
			return {
				code: "no-manifest",
				severity: "error",
				message: `package.json does not name ${subject}. Installed from npm or git, the package gives pi no extension.`,
				advice: `Add \`"pi": { "extensions": [${JSON.stringify(`./${subject}`)}] }\`, or \`"private": true\` if it is never published.`,
			};
		case "dev-dependency":
			return {
				code: "dev-dependency-imported",
				severity: "error",
				message: `${subject} is imported at run time, and is not under dependencies. pi installs no dev or peer dependencies.`,
				advice: "Move it to `dependencies`.",
			};
		case "host-dependency":
			return {
				code: "host-package-dependency",
				severity: "warning",
				message: `pi provides ${subject} itself. Under dependencies it installs a second copy, which JavaScript files get instead of pi's.`,
				advice: 'Move it to `peerDependencies`, with the range "*".',
			};
	}
}
