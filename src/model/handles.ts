// How extensions usually reach pi's types.
import { own } from "./surface.ts";

const HANDLES: Record<string, string> = {
	ExtensionAPI: "pi",
	ExtensionContext: "ctx",
	ExtensionCommandContext: "ctx",
	ExtensionToolContext: "ctx",
	ReplacedSessionContext: "ctx",
	ExtensionUIContext: "ctx.ui",
	ModelRegistry: "ctx.modelRegistry",
	SessionManager: "ctx.sessionManager",
};

export function handleOf(type: string): string | undefined {
	return own(HANDLES, type);
}

export function isModule(type: string): boolean {
	return type.startsWith("module:");
}

/** `pi`, a context, its parts, or a module of pi's. */
export function isAlwaysThere(type: string): boolean {
	return !!handleOf(type) || isModule(type);
}
