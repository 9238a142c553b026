import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addItem, createCart } from '../src/cart.js';
import { dueDate } from '../src/invoice.js';
import { calcTotal } from '../src/order.js';

test('a small order pays shipping', () => {
  assert.equal(calcTotal(addItem(createCart({ items: [] }), 'TEA-1', 2)), 2395);
});

test('tax follows the country', () => {
  assert.equal(calcTotal(addItem(createCart({ items: [], country: 'DE' }), 'POT-2')), 12495);
});

test('an invoice is due a month later', () => {
  assert.equal(dueDate('2026-03-10'), '2026-04-10');
});
