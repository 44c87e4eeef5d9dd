// As much of GitHub's REST API as filing an issue needs. gh reaches it as the proxy for github.localhost.
import { serve } from "./loopback.ts";

export const GITHUB_HOST = "github.localhost";
export const GITHUB_TOKEN = "token-of-the-mock";

/** Set `refuse` to a function that gets "METHOD /path" and may return `[status, message]`. `renamed` maps old names to new. */
export async function gitHubMock(t) {
	const github = { issues: [], labels: [], calls: [], renamed: {}, refuse: () => undefined };
	const address = await serve(t, (request, body, response) => {
		const url = new URL(request.url);
		const call = `${request.method} ${url.pathname}`;
		github.calls.push(call);
		const reply = (status, data, headers) =>
			response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(data));
		const isSignedIn = request.headers.authorization === `token ${GITHUB_TOKEN}`;
		const refusal = isSignedIn ? github.refuse(call) : [401, "Bad credentials"];
		if (refusal) return reply(refusal[0], { message: refusal[1] });

		const [, repository, collection] = /^\/repos\/([^/]+\/[^/]+)\/(\w+)$/.exec(url.pathname) ?? [];
		if (call === "GET /user") return reply(200, { login: "user" });
		if (github.renamed[repository]) {
			url.pathname = `/repos/${github.renamed[repository]}/${collection}`;
			return reply(request.method === "GET" ? 301 : 307, { message: "Moved Permanently" }, { location: url.href });
		}
		if (request.method === "POST" && collection === "labels") {
			if (github.labels.includes(body.name))
				return reply(422, { message: "Validation Failed", errors: [{ code: "already_exists" }] });
			github.labels.push(body.name);
			return reply(201, body);
		}
		if (collection !== "issues") return reply(404, { message: "Not Found" });
		if (request.method === "POST") {
			const number = github.issues.length + 1;
			const html_url = `https://${GITHUB_HOST}/${repository}/issues/${number}`;
			github.issues.push({ labels: [], ...body, repository, number, html_url, state: "open" });
			return reply(201, github.issues.at(-1));
		}
		const { state = "open", page = 1, per_page: size = 30 } = Object.fromEntries(url.searchParams);
		const newestFirst = github.issues
			.filter((issue) => issue.repository === repository && [issue.state, "all"].includes(state))
			.reverse();
		url.searchParams.set("page", Number(page) + 1);
		const link = newestFirst.length > page * size ? { link: `<${url}>; rel="next"` } : {};
		reply(200, newestFirst.slice((page - 1) * size, page * size), link);
	});
	github.env = {
		GH_HOST: GITHUB_HOST,
		GH_TOKEN: GITHUB_TOKEN,
		GH_TELEMETRY: "false",
		HTTP_PROXY: address,
		NO_PROXY: "127.0.0.1",
	};
	return github;
}
