// Reads the few of pi's arguments that decide what it loads, the way pi's own parser does.

/** pi takes the next argument as the value of these, even one that starts with a dash. */
const TAKES_A_VALUE = new Set(
	"--provider --model --api-key --system-prompt --append-system-prompt --name -n --session --session-id --fork --session-dir --agent-dir --models --tools -t --exclude-tools -xt --thinking --export --extension -e --skill --prompt-template --theme --mode".split(
		" ",
	),
);

export interface PiOption {
	name: string;
	value?: string;
	/** Its position, and how many arguments it spans. */
	index: number;
	length: number;
}

export class PiArguments {
	readonly all: string[];
	readonly options: PiOption[] = [];
	/** Where more options can go: pi reads everything after `--` as a message. */
	readonly end: number;

	constructor(all: string[]) {
		this.all = all;
		let index = 0;
		for (; index < all.length && all[index] !== "--"; index++) {
			const argument = all[index] as string;
			if (!argument.startsWith("-")) continue;
			const [name = "", ...inline] = argument.split("=");
			const hasNext = TAKES_A_VALUE.has(argument) && index + 1 < all.length;
			this.options.push({
				name,
				value: hasNext ? all[index + 1] : inline.join("=") || undefined,
				index,
				length: hasNext ? 2 : 1,
			});
			if (hasNext) index++;
		}
		this.end = index;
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

	/** The `-e` values that are paths. Packages and built-ins are left to pi. */
	get extensionPaths(): string[] {
		return this.named("-e", "--extension").flatMap(({ value }) =>
			value && !/^(npm|git|https?|ssh|builtin):/.test(value) ? [value] : [],
		);
	}

	/** Whether pi will draw its screen, given a terminal. */
	get isInteractive(): boolean {
		return (
			!this.has("-p", "--print", "--export", "--list-models") &&
			!this.named("--mode").some(({ value }) => value !== "text")
		);
	}

	/** With `added` as the last options, and without the given `-e` values and extension flags. */
	rewritten(added: string[], paths: string[] = [], flags: string[] = []): string[] {
		const dropped = new Set<number>();
		for (const { name, value, index, length } of this.options) {
			const isFlag = flags.includes(name.slice(2)) && name.startsWith("--");
			if (!isFlag && !((name === "-e" || name === "--extension") && paths.includes(value ?? ""))) continue;
			dropped.add(index);
			// pi gives an extension's flag the word after it, if there is one.
			if (length > 1 || (value === undefined && /^[^-@]/.test(this.all[index + 1] ?? ""))) dropped.add(index + 1);
		}
		return [
			...this.all.slice(0, this.end).filter((_, index) => !dropped.has(index)),
			...added,
			...this.all.slice(this.end),
		];
	}
}
