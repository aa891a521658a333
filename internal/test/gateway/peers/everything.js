// Serves the reference everything server over HTTP. Its own command would listen beyond loopback.
import { randomUUID } from "node:crypto";
import { createServer as createWebServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";

const sessions = new Map();

async function open() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await createServer().server.connect(transport);
  return transport;
}

const web = createWebServer(async (request, response) => {
  const id = request.headers["mcp-session-id"];
  const transport = id ? sessions.get(id) : await open();
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(404).end();
});
web.listen(Number(process.argv[2]), "127.0.0.1", () => console.error(`url=http://127.0.0.1:${web.address().port}/mcp`));
process.on("SIGTERM", () => process.exit(0));
