// List helpers that Node 20 lacks.

export function unique<T>(items: Iterable<T>): T[] {
	return [...new Set(items)];
}

/** The value at `key`, made on first use. */
export function remember<K, V>(
	map: Pick<Map<K, V>, "has" | "get"> & { set(key: K, value: V): unknown },
	key: K,
	make: () => V,
): V {
	const known = map.get(key);
	if (known !== undefined || map.has(key)) return known as V;
	const made = make();
	map.set(key, made);
	return made;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
	const groups = new Map<K, T[]>();
	for (const item of items) remember(groups, keyOf(item), () => []).push(item);
	return groups;
}

/** The index of the first item that fails `isBefore`, in a list where all that pass come first. */
export function bisect<T>(items: readonly T[], isBefore: (item: T) => boolean): number {
	let [low, high] = [0, items.length];
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (isBefore(items[middle] as T)) low = middle + 1;
		else high = middle;
	}
	return low;
}
