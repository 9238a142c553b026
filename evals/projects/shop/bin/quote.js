// Usage: node bin/quote.js [COUNTRY SKU...]
import { addItem, createCart } from '../src/cart.js';
import { listProducts } from '../src/catalog.js';
import { formatCents } from '../src/helpers.js';
import { renderInvoice } from '../src/invoice.js';
import * as order from '../src/order.js';

const [country, ...skus] = process.argv.slice(2);
if (country) {
  const cart = skus.reduce((cart, sku) => addItem(cart, sku), createCart({ country }));
  console.log(renderInvoice(cart, new Date().toISOString().slice(0, 10)));
  console.log(`Pay now: ${formatCents(order.calcTotal(cart))}`);
} else {
  for (const { sku, price } of listProducts('price')) console.log(sku, price);
}
