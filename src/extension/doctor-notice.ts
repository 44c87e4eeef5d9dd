// Repeats the gate's notice on pi's screen. The gate adds this extension only when it has something to say.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { NAME, NOTICE } from "../platform/self.ts";

// Taken out of the environment, so that a pi started from this one does not show it too.
const notice = process.env[NOTICE];
delete process.env[NOTICE];

export default function (pi: ExtensionAPI): void {
	pi.on("session_start", (event, ctx) => {
		if (notice && event.reason === "startup") ctx.ui.notify(`${NAME}: ${notice}`, "warning");
	});
}
