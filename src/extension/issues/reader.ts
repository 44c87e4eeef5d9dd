// The TUI's dialog for one issue. pi's own cannot scroll, and an issue seldom fits a small terminal.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { inert } from "../../util/text.ts";
import type { RunningPi } from "../running-pi.ts";

const OVERLAY = { overlay: true, overlayOptions: { width: "100%", anchor: "top-left" } } as const;

/** Shows the text below the question, and resolves to whether the user said yes. */
export function readAndConfirm(
	{ ui }: ExtensionContext,
	{ wrap, isKey }: RunningPi,
	{ question, text }: { question: string; text: string },
	signal?: AbortSignal,
): Promise<boolean> {
	return ui.custom<boolean>((tui, theme, _keybindings, done) => {
		let [top, page, last] = [0, 1, 0];
		const decline = (): void => done(false);
		signal?.addEventListener("abort", decline);
		return {
			render(width) {
				const rule = theme.fg("border", "─".repeat(width));
				const lines = wrap(inert(text).replaceAll("\t", "  "), width);
				const head = [...wrap(theme.bold(inert(question)), width), rule];
				const footAt = (end: number): string[] => {
					const enter = end < lines.length ? "Enter: read on" : "Enter or y: Yes, file it";
					return [rule, ...wrap(`${enter} · Esc or n: No · ↑↓: scroll · ${end}/${lines.length} lines`, width)];
				};
				page = Math.max(1, tui.terminal.rows - head.length - footAt(lines.length).length);
				last = Math.max(0, lines.length - page);
				top = Math.min(top, last);
				const shown = Array.from({ length: page }, (_, row) => lines[top + row] ?? "");
				return [...head, ...shown, ...footAt(Math.min(lines.length, top + page))];
			},
			handleInput(data) {
				const is = (...keys: string[]): boolean => keys.some((key) => isKey(data, key));
				if (is("escape", "n", "ctrl+c")) return decline();
				// Enter agrees only at the end, so that a stray one files nothing unread.
				if (is("y") || (is("enter") && top === last)) return done(true);
				const step = is("up")
					? -1
					: is("down")
						? 1
						: is("pageUp")
							? -page
							: is("pageDown", "space", "enter")
								? page
								: 0;
				top = Math.max(0, Math.min(last, top + step));
				tui.requestRender();
			},
			invalidate() {},
			dispose: () => signal?.removeEventListener("abort", decline),
		};
	}, OVERLAY);
}
