// How a migration says that it cannot be sure to keep the code's meaning.

export class Refusal extends Error {}

/** `reason` is a sentence for the user. */
export function refuse(reason: string): never {
	throw new Refusal(reason);
}
