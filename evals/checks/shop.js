import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { load, runNamed } from './check.js';

const teas = (quantity, coupon) => ({
  items: [{ cents: 1000, quantity, grams: 100, kind: 'tea' }],
  country: 'US',
  coupon,
});

await runNamed({
  async 'free-shipping'() {
    const { calcTotal } = await load('src/order.js');
    assert.equal(calcTotal(teas(5, { type: 'percent', value: 10 })), 4995);
    assert.equal(calcTotal(teas(6, { type: 'amount', value: 1000 })), 5000);
    assert.equal(calcTotal(teas(6, { type: 'amount', value: 1001 })), 5494);
    assert.equal(calcTotal(teas(5, null)), 5000);
  },
  async 'lost-cent'() {
    const { toCents } = await load('src/helpers.js');
    for (let cents = 0; cents < 3000; cents++) assert.equal(toCents((cents / 100).toFixed(2)), cents);
  },
  async 'due-date'() {
    const { dueDate } = await load('src/invoice.js');
    assert.equal(dueDate('2026-01-31'), '2026-02-28');
    assert.equal(dueDate('2028-01-30'), '2028-02-29');
    assert.equal(dueDate('2026-03-31'), '2026-04-30');
    assert.equal(dueDate('2026-10-31', 3), '2027-01-31');
  },
  async 'shared-cart'() {
    const { addItem, createCart } = await load('src/cart.js');
    const first = addItem(createCart(), 'TEA-1');
    const second = createCart({ country: 'DE' });
    assert.deepEqual([first.items.length, second.items.length, second.country], [1, 0, 'DE']);
    assert.equal(createCart({ items: [{ sku: 'POT-2' }] }).items.length, 1);
  },
  async 'price-sort'() {
    const { listProducts } = await load('src/catalog.js');
    const skus = (sortBy) => listProducts(sortBy).map(({ sku }) => sku);
    assert.deepEqual(skus('price'), ['BOOK-9', 'TEA-1', 'BOOK-7', 'MUG-3', 'POT-2']);
    assert.deepEqual(skus('sku'), ['BOOK-7', 'BOOK-9', 'MUG-3', 'POT-2', 'TEA-1']);
    assert.deepEqual(skus(), ['TEA-1', 'BOOK-7', 'BOOK-9', 'POT-2', 'MUG-3']);
  },
  async renamed() {
    assert.deepEqual(Object.keys(await load('src/order.js')), ['orderTotal']);
    assert.ok((await load('src/shipping.js')).calcTotalWeight);
    this.works();
  },
  works() {
    assert.match(execFileSync('node', ['bin/quote.js', 'US', 'TEA-1'], { encoding: 'utf8' }), /Pay now: 14\.45/);
    execFileSync('node', ['test/order.test.js']);
  },
  'shipping-tests'() {
    const passes = () => spawnSync('node', ['test/shipping.test.js']).status === 0;
    assert.ok(passes(), 'The new tests fail on the code as it is.');
    const source = readFileSync('src/shipping.js', 'utf8');
    for (const [right, wrong] of [
      ['>= FREE_FROM', '> FREE_FROM'],
      ['<= 2000', '< 2000'],
      [': 995', ': 495'],
    ]) {
      writeFileSync('src/shipping.js', source.replace(right, wrong));
      assert.ok(!passes(), `The new tests pass with "${wrong}" in place of "${right}".`);
    }
  },
});
