import * as coupons from './coupons.js';
import { percentOf } from './helpers.js';
import { calcTotalWeight, shippingFor } from './shipping.js';
import { taxRate } from './tax.js';

export function calcTotal({ items, country, coupon }) {
  const goods = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  const discount = coupon ? coupons[`${coupon.type}Off`](goods, coupon.value) : 0;
  const paidShare = goods ? (goods - discount) / goods : 0;
  const taxOf = (item) => percentOf(item.cents * item.quantity * paidShare, taxRate(country, item.kind));
  const tax = items.reduce((sum, item) => sum + taxOf(item), 0);
  return goods - discount + tax + shippingFor(goods, calcTotalWeight(items));
}
