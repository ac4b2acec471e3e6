// Makes one call with an official TypeScript client, and gives it up when GET SIGNAL_URL is answered.
// The client then lives on, unless HOW is "terminate", which ends its session instead.
//
// Usage: give_up.mjs MCP_URL SIGNAL_URL LINE HOW, where LINE is 1 or 2, the SDK's major version.

const [mcpURL, signalURL, line, how] = process.argv.slice(2);
const identity = { name: "e2e", version: "1" };
const call = { name: "pay", arguments: {} };

async function connectLine1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client(identity);
  const transport = new StreamableHTTPClientTransport(new URL(mcpURL));
  await client.connect(transport);
  return { transport, send: (signal) => client.callTool(call, undefined, { signal }) };
}

async function connectLine2() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(identity, { versionNegotiation: { mode: "auto" } });
  const transport = new StreamableHTTPClientTransport(new URL(mcpURL));
  await client.connect(transport);
  return { transport, send: (signal) => client.callTool(call, { signal }) };
}

const { transport, send } = await (line === "1" ? connectLine1() : connectLine2());
const controller = new AbortController();
send(controller.signal).catch(() => {});
await fetch(signalURL);
if (how === "terminate") {
  await transport.terminateSession();
} else {
  controller.abort();
}
console.error("gave up");
setInterval(() => {}, 1000);
