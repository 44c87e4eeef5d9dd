// Reads pi's .d.ts files into a surface, with the TypeScript checker.
import { basename } from "node:path";
import {
	type Checker,
	API as Compiler,
	type Signature,
	SymbolFlags,
	type Symbol as TsSymbol,
	type Type,
	TypeFlags,
} from "typescript/sync";
import { ANY_KIND } from "../../model/kinds.ts";
import {
	ANY_KEY,
	API,
	ELEMENT,
	EVENTS,
	type Member,
	type Members,
	parameter,
	RESULT,
	STRING,
	type Surface,
} from "../../model/surface.ts";
import { groupBy, remember, unique } from "../../util/lists.ts";
import { allowedBy, merge, widen } from "./kinds.ts";

/** Names made from a place stop here, which ends types that contain themselves. */
const LONGEST_PLACE = 6;

export interface Declared {
	surface: Surface;
	/** The methods that each class declares. The run time must have them on the prototype. */
	methods: Map<string, Set<string>>;
}

/** `entryFiles` has the .d.ts of each `module:…` type. Only types declared below `isOwnFile` are described. */
export function readDeclarations(
	entryFiles: Record<string, string>,
	cwd: string,
	isOwnFile: (file: string) => boolean,
): Declared {
	const compiler = new Compiler({ cwd });
	try {
		const program = compiler.createProgram(unique(Object.values(entryFiles)), {
			skipLibCheck: true,
			strict: true,
			noEmit: true,
			types: [],
		});
		const reader = new Reader(program.getProject().checker, isOwnFile);
		reader.read(entryFiles);
		return { surface: reader.surface, methods: reader.methods };
	} finally {
		compiler.close();
	}
}

class Reader {
	readonly surface: Surface = {};
	readonly methods = new Map<string, Set<string>>();
	private readonly checker: Checker;
	private readonly isOwnFile: (file: string) => boolean;
	private readonly declarations = new Map<string, string>();
	private readonly seen = new Set<string>();
	private readonly queue: [name: string, variants: Type[]][] = [];

	constructor(checker: Checker, isOwnFile: (file: string) => boolean) {
		this.checker = checker;
		this.isOwnFile = isOwnFile;
	}

	read(entryFiles: Record<string, string>): void {
		const { checker } = this;
		const modules = Object.entries(entryFiles).map(([module, file]) => {
			const moduleSymbol = checker.getSymbolOfSourceFile(file);
			const exports = (moduleSymbol ? checker.getExportsOfModule(moduleSymbol) : []).map((exported) => {
				const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
				return { name: exported.name, symbol, typeName: this.nameOfSymbol(symbol, exported.name) };
			});
			return { module, exports };
		});
		for (const { module, exports } of modules) {
			const members: Members = {};
			for (const { name, symbol, typeName } of exports) {
				if (symbol.flags & SymbolFlags.Value) members[name] = this.member([symbol], typeName);
				// An annotation can name a type that no value leads to.
				else if (symbol.flags & SymbolFlags.Interface) this.nameOf([checker.getDeclaredTypeOfSymbol(symbol)], typeName);
			}
			this.surface[module] = members;
		}
		for (const [name, variants] of this.queue)
			this.surface[name] = merge(this.membersOf(name, variants), this.surface[name]);
	}

	/** Two packages may each declare something of one name. The first to be met keeps it. */
	private nameOfSymbol(symbol: TsSymbol, name = symbol.name): string {
		const file = basename(symbol.declarations[0]?.path ?? "", ".d.ts");
		const declaration = `${symbol.name} ${symbol.declarations[0]?.path.replace(/.*node_modules/, "")}`;
		return remember(this.declarations, name, () => declaration) === declaration ? name : `${name}#${file}`;
	}

	/** `symbols` are the namesakes in the variants of a union. */
	private member(symbols: TsSymbol[], place: string): Member {
		const [symbol] = symbols as [TsSymbol];
		const types = this.checker.getTypeOfSymbol(symbols);
		const [type] = types as [Type];
		const isInClass = (): boolean => !!((symbol.getParent()?.flags ?? 0) & SymbolFlags.Class);
		// A .d.ts gives private members no type.
		if (type.flags & TypeFlags.Any && isInClass()) return { internal: true };
		const marks = this.checker.getJsDocTagsOfSymbol(symbol).filter((tag) => tag.name === "deprecated");
		// One deprecated overload says nothing about the others.
		const isDeprecated = marks.length > 0 && marks.length >= type.getCallSignatures().length;
		return {
			...this.leadingTo(types, place),
			...(symbols.some(({ flags }) => flags & SymbolFlags.Optional) && { optional: true }),
			...(isDeprecated && { deprecated: (marks[0]?.text ?? "").replace(/\s+/g, " ").trim() }),
		};
	}

	private leadingTo(types: Type[], place: string): Member {
		const to = this.nameOf(types, place);
		return { ...(to && { to }), ...allowedBy(this.checker, types) };
	}

	private readOnlyMark(symbols: TsSymbol[]): Member {
		if (!symbols.every((symbol) => this.checker.isReadonlySymbol(symbol))) return {};
		return { readOnly: symbols.every(({ flags }) => flags & SymbolFlags.GetAccessor) ? "getter" : "declared" };
	}

	/** Parameters are told by position, over all overloads. A rest parameter takes anything. */
	private parametersOf(name: string, signatures: Signature[]): Members {
		const members: Members = {};
		const overloads = signatures.map((signature) => this.parameterTypes(signature));
		const rests = signatures.filter((signature) => signature.hasRestParameter);
		for (let index = 0; overloads.some((overload) => overload[index]); index++) {
			const member = this.leadingTo(
				overloads.flatMap((overload) => overload[index] ?? []),
				name + parameter(index),
			);
			if (overloads.some((overload) => !overload[index])) widen(member, { kinds: "undefined", oneOf: member.oneOf });
			if (rests.some((signature) => index >= signature.parameters.length - 1)) widen(member, { kinds: ANY_KIND });
			if (member.to || member.kinds !== ANY_KIND) members[parameter(index)] = member;
		}
		return members;
	}

	private parameterTypes(signature: Signature): Type[] {
		return signature.getParameters().map((symbol) => this.checker.getTypeOfSymbol(symbol));
	}

	/** The name under which the union of `types` is described, if it is worth describing. */
	private nameOf(types: Type[], place: string): string | undefined {
		if (place.split(/[.([]/).length > LONGEST_PLACE) return undefined;
		const variants = unique(types.flatMap((type) => this.variantsOf(type)));
		if (variants.length > 0 && variants.every((variant) => variant.flags & TypeFlags.StringLike)) return STRING;
		if (variants.some((variant) => variant.flags & (TypeFlags.Any | TypeFlags.Unknown))) return undefined;
		const objects = variants.filter((variant) => this.isOwn(variant));
		if (objects.length === 0) return undefined;
		// In a union with a plain record, any key can be there.
		objects.push(
			...variants.filter(
				(variant) => variant.isObjectType() && !objects.includes(variant) && variant.getStringIndexType(),
			),
		);
		const alias =
			types.length === 1 && objects.length > 1 ? types[0]?.getNonNullableType().getAliasSymbol() : undefined;
		const names = objects.map((object) => this.declaredName(object, place));
		if (objects.length === 1 && names[0] === "") return undefined;
		const isAliased =
			alias && this.declares(alias) && objects.every((object) => object.getCallSignatures().length === 0);
		const name = isAliased
			? this.nameOfSymbol(alias)
			: names.every(Boolean) && names.length <= 3
				? unique(names).sort().join("|")
				: place;
		// Each instance of a generic type is described by its declaration.
		const generalised = objects.map((object) =>
			object.isTypeReference() && !this.elementsOf(object) ? object.getTarget() : object,
		);
		const key = `${name} ${generalised.map((object) => object.id)}`;
		if (!this.seen.has(key)) {
			this.seen.add(key);
			this.queue.push([name, generalised]);
		}
		return name;
	}

	/** What a value of this type can be once it is awaited and defined. */
	private variantsOf(type: Type): Type[] {
		if (type.isUnionType()) return type.getTypes().flatMap((variant) => this.variantsOf(variant));
		if (type.flags & (TypeFlags.Undefined | TypeFlags.Null | TypeFlags.Void | TypeFlags.Never)) return [];
		if (type.flags & TypeFlags.Instantiable && !(type.flags & TypeFlags.StringLike)) {
			const constraint = this.checker.getBaseConstraintOfType(type);
			return constraint && constraint !== type ? this.variantsOf(constraint) : [this.checker.getUnknownType()];
		}
		if (type.isTypeReference() && type.getSymbol()?.name === "Promise") {
			return this.checker.getTypeArguments(type).flatMap((awaited) => this.variantsOf(awaited));
		}
		return [this.classBehind(type) ?? type];
	}

	/** A `Pick` of a class hides members from the compiler only: the object is a whole instance. */
	private classBehind(type: Type): Type | undefined {
		const owner = type.isMappedType() ? type.getProperties()[0] : undefined;
		const parent = owner && this.checker.getRootSymbols(owner)[0]?.getParent();
		return parent && parent.flags & SymbolFlags.Class ? this.checker.getDeclaredTypeOfSymbol(parent) : undefined;
	}

	private elementsOf(type: Type): readonly Type[] | undefined {
		return type.isTypeReference() && this.checker.isArrayType(type) ? this.checker.getTypeArguments(type) : undefined;
	}

	private declares(symbol: TsSymbol | undefined): boolean {
		return !!symbol?.declarations.some((declaration) => this.isOwnFile(declaration.path));
	}

	private isOwn(type: Type): boolean {
		if (type.isIntersectionType())
			return type.getTypes().every((part) => part.isObjectType()) && type.getTypes().some((part) => this.isOwn(part));
		if (!type.isObjectType()) return false;
		if (type.isMappedType()) return type.getProperties().some((property) => this.declares(property));
		return !!this.elementsOf(type) || this.declares(type.getSymbol());
	}

	/** Undefined for a type without a name. Empty for a list of things that are not described. */
	private declaredName(type: Type, place: string): string | undefined {
		const elements = this.elementsOf(type);
		if (elements) {
			const element = this.nameOf([...elements], `${place}[0]`);
			return element ? `${element}[]` : "";
		}
		const symbol = type.getSymbol();
		if (symbol && symbol.flags & SymbolFlags.Class && type.isObjectType() && !type.isTypeReference())
			return `typeof ${this.nameOfSymbol(symbol)}`;
		if (symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface) && type.isTypeReference())
			return this.nameOfSymbol(symbol);
		if (type.getCallSignatures().length > 0) return undefined;
		if (symbol && symbol.flags & SymbolFlags.Interface) return this.nameOfSymbol(symbol);
		const alias = type.getAliasSymbol();
		return alias && this.declares(alias) ? this.nameOfSymbol(alias) : undefined;
	}

	private membersOf(name: string, variants: Type[]): Members {
		const members: Members = Object.create(null);
		const elements = variants.flatMap((variant) => this.elementsOf(variant) ?? []);
		if (elements.length > 0)
			members[ELEMENT] = this.leadingTo(elements, name.endsWith("[]") ? name.slice(0, -2) : `${name}[0]`);
		const objects = variants.filter((variant) => !this.elementsOf(variant));
		const signatures = objects.flatMap((object) => [...object.getCallSignatures(), ...object.getConstructSignatures()]);
		if (signatures.length > 0)
			members[RESULT] = this.leadingTo(
				signatures.map((signature) => signature.getReturnType()),
				`${name}()`,
			);
		if (name === `${API}.on`) this.readEvents(signatures.map((signature) => this.parameterTypes(signature)));
		else Object.assign(members, this.parametersOf(name, signatures));
		if (objects.some((object) => object.getStringIndexType())) members[ANY_KEY] = {};
		for (const [key, namesakes] of groupBy(
			objects.flatMap((object) => object.getProperties()),
			(property) => property.name,
		)) {
			if (/^(__@|__#|#|prototype$)/.test(key)) continue;
			const [property] = namesakes as [TsSymbol];
			// An inherited member keeps the name of the type that declares it.
			const declaring =
				namesakes.length === 1 &&
				!name.startsWith("typeof ") &&
				(this.checker.getRootSymbols(property)[0] ?? property).getParent();
			const owner =
				declaring && declaring.flags & (SymbolFlags.Class | SymbolFlags.Interface)
					? this.nameOfSymbol(declaring)
					: name;
			members[key] = {
				...this.member(namesakes, `${owner}.${key}`),
				...(namesakes.length < objects.length && { optional: true }),
				...this.readOnlyMark(namesakes),
			};
			if (property.flags & SymbolFlags.Method && !members[key].optional)
				remember(this.methods, name, () => new Set()).add(key);
		}
		return members;
	}

	private readEvents(overloads: Type[][]): void {
		const events: Members = {};
		for (const [names, handler] of overloads) {
			for (const name of names && handler ? this.variantsOf(names) : []) {
				if (name.isStringLiteralType()) events[name.value] = this.leadingTo([handler as Type], `event:${name.value}`);
			}
		}
		this.surface[EVENTS] = events;
	}
}
