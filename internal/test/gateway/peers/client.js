// Drives an official TypeScript client by lines of JSON; see peer_test.go for their form.
import { createInterface } from "node:readline";

const options = JSON.parse(process.argv[2]);
const emit = (line) => console.log(JSON.stringify(line));

let answer; // resolves the question that is open
async function ask(request) {
  emit({ event: "asked", message: request.params.message });
  const action = await new Promise((resolve) => (answer = resolve));
  return action === "accept" ? { action, content: {} } : { action };
}

const about = { name: "typescript", version: "1" };
const settings = {
  capabilities: options.asks ? { elicitation: {} } : {},
  listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => emit({ event: "changed" }) } },
};

function transportOf(Stdio, HTTP) {
  if (options.url) {
    return new HTTP(new URL(options.url), { requestInit: { headers: { Authorization: `Bearer ${options.token}` } } });
  }
  return new Stdio({ command: options.command[0], args: options.command.slice(1), env: options.env ?? {} });
}

async function connectVersion1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(about, settings);
  if (options.asks) client.setRequestHandler(ElicitRequestSchema, ask);
  await client.connect(transportOf(StdioClientTransport, StreamableHTTPClientTransport));
  return { client, call: (params, how) => client.callTool(params, undefined, how) };
}

async function connectVersion2() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(about, { ...settings, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  if (options.asks) client.setRequestHandler("elicitation/create", ask);
  await client.connect(transportOf(StdioClientTransport, StreamableHTTPClientTransport));
  return { client, call: (params, how) => client.callTool(params, how) };
}

const { client, call } = await (options.sessionless ? connectVersion2() : connectVersion1());
// The Go SDK answers a call that was cancelled, and the client passes over that answer.
// So it does over a last report of progress that it reads together with the result.
const harmless = /^Received a (response for an unknown message ID|progress notification for an unknown token)/;
client.onerror = (error) => harmless.test(error.message) || console.error("the client reports:", error.message);

let running; // aborts the latest call
function perform(request) {
  if (request.do === "list") return client.listTools({ cursor: request.cursor });
  running = new AbortController();
  const how = { signal: running.signal, timeout: request.timeoutMs, resetTimeoutOnProgress: true };
  if (request.progress) how.onprogress = (report) => emit({ event: "progress", ...report });
  return call({ name: request.tool, arguments: request.arguments }, how);
}

emit({ event: "ready" });
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.do === "answer") {
    answer(request.action);
  } else if (request.do === "cancel") {
    running.abort();
  } else {
    perform(request).then(
      (result) => emit({ event: "reply", result }),
      (error) => emit({ event: "reply", error: String(error) }),
    );
  }
}
client.onerror = undefined; // closing aborts its own streams
await client.close();
