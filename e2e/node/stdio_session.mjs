// Starts a server with the official MCP client, and prints the names of its
// tools on one line, and then each call's result on another. The calls run at once.
//
// Usage: stdio_session.mjs MAJOR PLAN, where MAJOR is the SDK's version and PLAN
// is JSON: {command, env, root, calls}.

const major = process.argv[2];
const plan = JSON.parse(process.argv[3]);

const modules =
  major === "2"
    ? ["client", "client/stdio"]
    : ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/types.js"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const capabilities = { sampling: {}, roots: {}, elicitation: {} };
const client = new sdk.Client({ name: "e2e", version: "1" }, { capabilities });
client.onerror = (error) => console.log(`error: ${error.message}`);

function answer(method, schema, result) {
  client.setRequestHandler(major === "2" ? method : schema, () => result);
}
answer("roots/list", sdk.ListRootsRequestSchema, { roots: [{ uri: plan.root }] });
answer("elicitation/create", sdk.ElicitRequestSchema, { action: "decline" });
answer("sampling/createMessage", sdk.CreateMessageRequestSchema, {
  role: "assistant",
  model: "e2e",
  content: { type: "text", text: "sampled" },
});

const [command, ...args] = plan.command;
await client.connect(new sdk.StdioClientTransport({ command, args, env: plan.env }));
const { tools } = await client.listTools();
console.log(tools.map((tool) => tool.name).join(" "));
for (const result of await Promise.all(plan.calls.map((call) => client.callTool(call)))) {
  console.log(JSON.stringify(result));
}
await client.close();
