// The fields without which code has lost its whole job, although it was always free to test for them.

const ESSENTIALS: Record<string, string[]> = {
	TranscriptContext: ["systemPrompt", "tools"],
	AgentContext: ["systemPrompt"],
};

export function isEssential(type: string, name: string): boolean {
	return Object.hasOwn(ESSENTIALS, type) && !!ESSENTIALS[type]?.includes(name);
}
