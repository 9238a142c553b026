import { readConfig } from './config.js';
import { toCents } from './helpers.js';

const products = readConfig('products');

export function findProduct(sku) {
  const product = products.find((product) => product.sku === sku);
  if (!product) throw new Error(`Unknown product ${sku}`);
  return { ...product, cents: toCents(product.price) };
}

/** In the order of the file, which the front page shows, unless `sortBy` names a field. */
export function listProducts(sortBy) {
  if (!sortBy) return [...products];
  return products.sort((a, b) => (a[sortBy] < b[sortBy] ? -1 : 1));
}
