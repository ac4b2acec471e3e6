// Reads resources on one session of the official MCP client, and prints a line of text for each.
//
// Usage: mcp_read.mjs URL URI...

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, ...uris] = process.argv.slice(2);
const client = new Client({ name: "e2e", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
for (const uri of uris) {
  try {
    const result = await client.readResource({ uri });
    console.log(`read ${result.contents[0].uri}`);
  } catch (error) {
    console.log(`error: ${error.message}`);
  }
}
await client.close();
