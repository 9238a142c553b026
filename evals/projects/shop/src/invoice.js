import { formatCents } from './helpers.js';
import { calcTotal } from './order.js';

export function dueDate(issued, months = 1) {
  const date = new Date(`${issued}T00:00:00Z`);
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.toISOString().slice(0, 10);
}

export function renderInvoice(order, issued) {
  const lines = order.items.map((item) => `${item.quantity} x ${item.name}`);
  return [...lines, `Total ${formatCents(calcTotal(order))}`, `Due ${dueDate(issued)}`].join('\n');
}
