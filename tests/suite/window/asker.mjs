// An MCP server whose one tool asks for a form and then for a link, and returns both answers.

import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const ask = (id, params) => send({ id, method: 'elicitation/create', params });
const properties = {
  name: { type: 'string', title: 'Name', description: 'As on the ticket' },
  seats: { type: 'integer', title: 'Seats', minimum: 1, default: 2 },
  window: { type: 'boolean', title: 'By the window', default: true },
  meals: { type: 'array', title: 'Meals', items: { type: 'string', enum: ['lunch', 'dinner'] } },
};
let call, form;

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, result } = JSON.parse(line);
  if (method === 'initialize') {
    const serverInfo = { name: 'asker', version: '1' };
    send({ id, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo } });
  } else if (method === 'tools/list') {
    send({ id, result: { tools: [{ name: 'book', description: 'Books a trip.', inputSchema: { type: 'object' } }] } });
  } else if (method === 'tools/call') {
    call = id;
    ask('form', { message: 'Who travels?', requestedSchema: { type: 'object', properties, required: ['name'] } });
  } else if (id === 'form') {
    form = result.content;
    ask('link', { mode: 'url', message: 'Pay for the trip.', url: process.argv[2], elicitationId: 'pay' });
  } else if (id === 'link') {
    send({ id: call, result: { content: [{ type: 'text', text: JSON.stringify([form, result.action]) }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: 'Method not found' } });
  }
}
