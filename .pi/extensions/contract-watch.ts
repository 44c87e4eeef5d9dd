// Blocks tool calls while a core extension is not there to guard them.
import * as agent from "@earendil-works/pi-coding-agent";
import { watch } from "../../dist/watch/watch.js";

export default function (pi: agent.ExtensionAPI): void {
	// pi serves its own modules to TypeScript files only, so the built code gets them from here.
	watch(pi, agent);
}
