import { findProduct } from './catalog.js';

const DEFAULTS = { country: 'US', coupon: null, items: [] };

export function createCart(options = {}) {
  return { ...DEFAULTS, ...options };
}

export function addItem(cart, sku, quantity = 1) {
  const line = cart.items.find((item) => item.sku === sku);
  if (line) line.quantity += quantity;
  else cart.items.push({ ...findProduct(sku), quantity });
  return cart;
}
