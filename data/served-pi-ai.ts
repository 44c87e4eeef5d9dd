// An extension that shows the probe the copy of pi-ai which pi itself uses. It is TypeScript, so that pi's loader
// resolves its import, and it has a fixed path, so that the loader compiles it only once.
import { getApiProvider, getModels } from "@earendil-works/pi-ai";

export default (): void => {
	Object.assign(globalThis, { servedPiAi: { getApiProvider, getModels } });
};
