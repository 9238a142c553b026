const FREE_FROM = 5000;

export function calcTotalWeight(items) {
  return items.reduce((grams, item) => grams + item.grams * item.quantity, 0);
}

/** Parcels of up to and including 2 kg go at the small rate. */
export function shippingFor(goods, grams) {
  if (goods >= FREE_FROM) return 0;
  return grams <= 2000 ? 495 : 995;
}
