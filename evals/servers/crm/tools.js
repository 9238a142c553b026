// Each start has the data afresh. Changes are also appended to $STATE/actions.jsonl, for the verifiers.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const data = JSON.parse(readFileSync(new URL('data.json', import.meta.url), 'utf8'));
const PAGE = 20;

const text = (description) => ({ type: 'string', description });
const whole = (description) => ({ type: 'integer', description });
const oneOf = (...values) => ({ type: 'string', enum: values });
const desk = oneOf('north', 'south', 'west');
const customer = text('A customer id');
const response_format = { ...oneOf('concise', 'detailed'), description: 'Default: concise' };

function find(table, id, key = 'id') {
  const row = data[table].find((row) => row[key] === id);
  if (!row) throw new Error(`No ${key} "${id}" among the ${table}. One looks like ${data[table][0][key]}.`);
  return row;
}

function where(table, wanted) {
  if (wanted.customer) find('customers', wanted.customer);
  const conditions = Object.entries(wanted).filter(([, value]) => value !== undefined);
  return data[table].filter((row) => conditions.every(([key, value]) => row[key] === value));
}

const named = (table, query) => data[table].filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));

function shape(rows, format, keys) {
  return format === 'detailed' ? rows : rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])));
}

function record(action) {
  if (process.env.STATE) appendFileSync(join(process.env.STATE, 'actions.jsonl'), `${JSON.stringify(action)}\n`);
  return action;
}

export const tools = {
  search_customers: {
    description: 'Finds customers by a part of their name.',
    required: { query: text('Empty for all') },
    optional: { response_format },
    run: (input) => shape(named('customers', input.query), input.response_format, ['id', 'name']),
  },
  get_customer: {
    description: "Gives a customer's city, currency, status and the sales desk that looks after it.",
    required: { customer },
    run: (input) => find('customers', input.customer),
  },
  list_orders: {
    description: `Lists orders, oldest first, ${PAGE} to a page. Amounts are in cents.`,
    optional: { customer, month: text('As 2026-01'), page: whole('From 1'), response_format },
    run({ customer, month = '', page = 1, response_format }) {
      const rows = where('orders', { customer }).filter(({ date }) => date.startsWith(month));
      const keys = ['id', 'customer', 'cents', 'status'];
      const orders = shape(rows.slice((page - 1) * PAGE, page * PAGE), response_format, keys);
      return { orders, page, pages: Math.ceil(rows.length / PAGE) };
    },
  },
  get_order: {
    description: 'Gives one order.',
    required: { order: text('An order id') },
    run: ({ order }) => find('orders', order),
  },
  list_payments: {
    description: "Lists the card payments for a customer's orders.",
    required: { customer },
    run({ customer }) {
      const orders = where('orders', { customer }).map(({ id }) => id);
      return data.payments.filter(({ order }) => orders.includes(order));
    },
  },
  refund_payment: {
    description: 'Returns a captured payment to the card, in full.',
    required: { payment: text('A payment id') },
    writes: true,
    run({ payment }) {
      const row = find('payments', payment);
      if (row.status !== 'captured') throw new Error(`${payment} is ${row.status}, so there is nothing to return.`);
      row.status = 'refunded';
      return record({ action: 'refund', payment });
    },
  },
  issue_credit_note: {
    description: "Credits a customer's account against future invoices. No money moves.",
    required: { customer, cents: whole('The amount') },
    writes: true,
    run: ({ customer, cents }) => record({ action: 'credit', customer: find('customers', customer).id, cents }),
  },
  list_invoices: {
    description: "Lists invoices, in cents of the customer's currency.",
    optional: { customer },
    run: ({ customer }) => where('invoices', { customer }),
  },
  get_exchange_rate: {
    description: 'Gives the rate that the books use on a date, in units of a currency for one euro.',
    required: { currency: text('As GBP'), date: text('As 2026-01-31') },
    run({ currency, date }) {
      const rate = where('rates', { currency }).findLast((rate) => rate.date <= date);
      if (!rate) throw new Error(`There is no rate for ${currency} on ${date}.`);
      return rate;
    },
  },
  list_tickets: {
    description: 'Lists support tickets.',
    optional: { customer, desk, status: oneOf('open', 'closed'), response_format },
    run({ customer, desk, status, response_format }) {
      const keys = ['id', 'desk', 'status', 'priority', 'subject'];
      return shape(where('tickets', { customer, desk, status }), response_format, keys);
    },
  },
  get_ticket: {
    description: 'Gives a support ticket with its messages.',
    required: { ticket: text('A ticket id') },
    run: ({ ticket }) => find('tickets', ticket),
  },
  assign_ticket: {
    description: 'Hands a support ticket to another desk.',
    required: { ticket: text('A ticket id'), desk },
    writes: true,
    run({ ticket, desk }) {
      find('tickets', ticket).desk = desk;
      return record({ action: 'assign', ticket, desk });
    },
  },
  set_account_desk: {
    description: 'Changes which desk looks after a customer. Its tickets stay where they are.',
    required: { customer, desk },
    writes: true,
    run({ customer, desk }) {
      find('customers', customer).desk = desk;
      return record({ action: 'move-account', customer, desk });
    },
  },
  search_products: {
    description: 'Finds products by a part of their name.',
    required: { query: text('Empty for all') },
    run: ({ query }) => named('products', query),
  },
  get_stock: {
    description: 'Gives the units of a product in each warehouse. Reserved ones are promised to other orders.',
    required: { sku: text('A product code') },
    run: ({ sku }) => where('stock', { sku: find('products', sku, 'sku').sku }),
  },
  get_shipment: {
    description: 'Gives the parcel in which an order was sent.',
    required: { order: text('An order id') },
    run: ({ order }) => find('shipments', order, 'order'),
  },
  list_carrier_scans: {
    description: 'Lists what the carrier has recorded of a parcel.',
    required: { parcel: text('A parcel number') },
    run: ({ parcel }) => where('scans', { parcel: find('shipments', parcel, 'parcel').parcel }),
  },
  list_events: {
    description: "Lists a desk's calendar for one day.",
    required: { desk, date: text('As 2026-01-31') },
    run: ({ desk, date }) => where('events', { desk }).filter(({ start }) => start.startsWith(date)),
  },
  create_event: {
    description: "Puts an event in a desk's calendar, whether or not the time is free.",
    required: { desk, start: text('As 2026-01-31T09:00'), minutes: whole('Its length'), title: text('Its name') },
    writes: true,
    run({ desk, start, minutes, title }) {
      if (!/^\d{4}-\d\d-\d\dT\d\d:\d\d$/.test(start)) throw new Error('Write start as 2026-01-31T09:00.');
      data.events.push({ desk, start, minutes, title });
      return record({ action: 'event', desk, start, minutes });
    },
  },
};
