// node client.js COMMAND MODE CALLS: lists the tools, makes each call of the JSON object CALLS, and prints the results.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, mode, calls] = process.argv.slice(2);
const client = new Client({ name: "test", version: "0" }, { versionNegotiation: { mode } });
await client.connect(new StdioClientTransport({ command, env: process.env }));
const { tools } = await client.listTools();
const results = {};
for (const [name, given] of Object.entries(JSON.parse(calls))) {
  results[name] = await client.callTool({ name, arguments: given });
}
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
