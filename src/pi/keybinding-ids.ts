// The keybinding ids from before pi 0.61.0, with the ids that replaced them.

/** These only gained a namespace. */
const NAMESPACES: Record<string, string> = {
	"tui.editor":
		"cursorUp cursorDown cursorLeft cursorRight cursorWordLeft cursorWordRight cursorLineStart cursorLineEnd jumpForward jumpBackward pageUp pageDown deleteCharBackward deleteCharForward deleteWordBackward deleteWordForward deleteToLineStart deleteToLineEnd yank yankPop undo",
	"tui.input": "newLine submit tab copy",
	app: "interrupt clear exit suspend",
	"app.message": "followUp dequeue",
	"app.clipboard": "pasteImage",
	"app.session": "tree fork resume",
};

export const KEYBINDING_IDS: Record<string, string> = {
	...Object.fromEntries(
		Object.entries(NAMESPACES).flatMap(([namespace, ids]) => ids.split(" ").map((id) => [id, `${namespace}.${id}`])),
	),
	selectUp: "tui.select.up",
	selectDown: "tui.select.down",
	selectPageUp: "tui.select.pageUp",
	selectPageDown: "tui.select.pageDown",
	selectConfirm: "tui.select.confirm",
	selectCancel: "tui.select.cancel",
	cycleThinkingLevel: "app.thinking.cycle",
	cycleModelForward: "app.model.cycleForward",
	cycleModelBackward: "app.model.cycleBackward",
	selectModel: "app.model.select",
	expandTools: "app.tools.expand",
	toggleThinking: "app.thinking.toggle",
	toggleSessionNamedFilter: "app.session.toggleNamedFilter",
	externalEditor: "app.editor.external",
	newSession: "app.session.new",
	treeFoldOrUp: "app.tree.foldOrUp",
	treeUnfoldOrDown: "app.tree.unfoldOrDown",
	treeEditLabel: "app.tree.editLabel",
	treeToggleLabelTimestamp: "app.tree.toggleLabelTimestamp",
	toggleSessionPath: "app.session.togglePath",
	toggleSessionSort: "app.session.toggleSort",
	renameSession: "app.session.rename",
	deleteSession: "app.session.delete",
	deleteSessionNoninvasive: "app.session.deleteNoninvasive",
};
