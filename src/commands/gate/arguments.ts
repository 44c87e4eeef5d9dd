// Reads the few of pi's arguments that decide what it loads, the way pi's own parser does.

/** pi takes the next argument as the value of these, even one that starts with a dash. */
const TAKES_A_VALUE = new Set(
	`--provider --model --models --api-key --thinking --mode --system-prompt --append-system-prompt
	--name -n --session --session-id --session-dir --fork --export --agent-dir
	--tools -t --exclude-tools -xt --extension -e --skill --prompt-template --theme`.split(/\s+/),
);

export interface PiOption {
	/** As typed. pi's own options have no `=` form, so `--approve=false` is not `--approve`. */
	name: string;
	value?: string;
	index: number;
}

export class PiArguments {
	readonly all: string[];
	readonly options: PiOption[] = [];
	private readonly words: string[] = [];
	/** Where more options can go: pi reads everything after `--` as a message. */
	readonly end: number;

	constructor(all: string[]) {
		this.all = all;
		let index = 0;
		for (; index < all.length && all[index] !== "--"; index++) {
			const name = all[index] as string;
			if (!name.startsWith("-")) {
				this.words.push(name);
				continue;
			}
			const value = TAKES_A_VALUE.has(name) ? all[index + 1] : undefined;
			this.options.push({ name, value, index });
			if (value !== undefined) index++;
		}
		this.end = index;
	}

	/** The word that stands where a subcommand would. It may be a message instead. */
	get firstWord(): string | undefined {
		const first = this.all[this.all[0] === "--agent-dir" ? 2 : 0];
		return first && /^[a-z][a-z-]*$/.test(first) ? first : undefined;
	}

	/** What follows a subcommand, without the options. */
	get operands(): string[] {
		return this.words.slice(1);
	}

	get agentDir(): string | undefined {
		return this.named("--agent-dir").at(-1)?.value;
	}

	/** With one of these pi does its job and exits, without a session. */
	get startsNoSession(): boolean {
		return (
			this.has("--help", "-h", "--version", "-v") || this.named("--export").some(({ value }) => value !== undefined)
		);
	}

	get hasNoExtensions(): boolean {
		return this.has("--no-extensions", "-ne");
	}

	named(...names: string[]): PiOption[] {
		return this.options.filter(({ name }) => names.includes(name));
	}

	has(...names: string[]): boolean {
		return this.named(...names).length > 0;
	}

	get approve(): boolean | undefined {
		const last = this.named("--approve", "-a", "--no-approve", "-na").at(-1);
		return last && (last.name === "--approve" || last.name === "-a");
	}

	/** The `-e` values that are paths or `file:` URLs. Packages and built-ins are left to pi. */
	get extensionPaths(): string[] {
		return this.named("-e", "--extension").flatMap(({ value }) =>
			value && !/^(npm|git|github|https?|ssh|builtin):/.test(value) ? [value] : [],
		);
	}

	/** Whether pi will draw its screen, given a terminal. */
	get isInteractive(): boolean {
		return !this.has("-p", "--print", "--list-models") && !this.named("--mode").some(({ value }) => value !== "text");
	}

	/** With `added` as the last options, and without the given `-e` values and extension flags. */
	rewritten(added: string[], paths: string[] = [], flags: string[] = []): string[] {
		const dropped = new Set<number>();
		for (const { value = "", index } of this.named("-e", "--extension"))
			if (paths.includes(value)) dropped.add(index).add(index + 1);
		for (const { name, index } of this.options) {
			if (!flags.some((flag) => name === `--${flag}` || name.startsWith(`--${flag}=`))) continue;
			dropped.add(index);
			// pi gives an extension's flag the word after it, if there is one.
			if (!name.includes("=") && /^[^-@]/.test(this.all[index + 1] ?? "")) dropped.add(index + 1);
		}
		return [
			...this.all.slice(0, this.end).filter((_, index) => !dropped.has(index)),
			...added,
			...this.all.slice(this.end),
		];
	}
}
