/** The least that a provider's model must have. */
export const MODEL = {
	id: "m",
	name: "M",
	reasoning: false,
	input: ["text"],
	contextWindow: 9,
	maxTokens: 9,
	cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
};
