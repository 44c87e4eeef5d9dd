// An HTTP server on loopback that lives as long as one test.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `answer` gets the request, its parsed JSON body and the response. Resolves to the server's address. */
export async function serve(t, answer) {
	const server = createServer(async (request, response) => {
		const body = await text(request);
		await answer(request, body ? JSON.parse(body) : undefined, response);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	t.after(() => server.close().closeAllConnections());
	return `http://127.0.0.1:${server.address().port}`;
}
