// An MCP server on standard input and output, for a made-up coffee wholesaler.
import { createInterface } from 'node:readline';
import { tools } from './tools.js';

function call({ name, arguments: input = {} }) {
  try {
    if (!Object.hasOwn(tools, name)) throw new Error(`There is no tool ${name}.`);
    return { content: [{ type: 'text', text: JSON.stringify(tools[name].run(input)) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: error.message }], isError: true };
  }
}

function describe([name, { description, required = {}, optional = {}, writes }]) {
  const inputSchema = { type: 'object', properties: { ...required, ...optional }, required: Object.keys(required) };
  return { name, description, inputSchema, annotations: { readOnlyHint: !writes } };
}

const methods = new Map(
  Object.entries({
    initialize: () => ({
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'crm', version: '1.0.0' },
    }),
    ping: () => ({}),
    'tools/list': () => ({ tools: Object.entries(tools).map(describe) }),
    'tools/call': call,
  }),
);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods.has(method)
    ? { result: methods.get(method)(params) }
    : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
