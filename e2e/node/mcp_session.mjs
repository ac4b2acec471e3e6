// Calls tools on one session of the official MCP client, and prints a line of text for each.
//
// Usage: mcp_session.mjs MAJOR TRANSPORT URL ISSUER TOOL..., where MAJOR is the SDK's
// version and TRANSPORT is sse or http. With an ISSUER that is not empty, the
// client signs in when the server asks it to.

const [major, transportName, url, issuer, ...tools] = process.argv.slice(2);

async function loadSDK() {
  if (major === "2") {
    return import("@modelcontextprotocol/client");
  }
  const modules = ["index", "sse", "streamableHttp", "auth-extensions"];
  const loading = modules.map((name) => import(`@modelcontextprotocol/sdk/client/${name}.js`));
  return Object.assign({}, ...(await Promise.all(loading)));
}

async function attempt(client, name) {
  try {
    return JSON.stringify(await client.callTool({ name, arguments: { message: "hello" } }));
  } catch (error) {
    return `error: ${error.message}`;
  }
}

const sdk = await loadSDK();
const options = {};
if (issuer) {
  options.authProvider = new sdk.ClientCredentialsProvider({ clientId: "e2e", clientSecret: "secret", expectedIssuer: issuer });
}
const Transport = transportName === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
const client = new sdk.Client({ name: "e2e", version: "1" });
try {
  await client.connect(new Transport(new URL(url), options));
  for (const tool of tools) {
    console.log(await attempt(client, tool));
  }
} catch (error) {
  console.log(`ended: ${error.message}`);
}
await client.close();
