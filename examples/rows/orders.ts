export interface Order {
  id: number;
  item: string;
  cents: number;
  customer: { id: number; city: string };
}

const ITEMS = ["lamp", "kettle", "notebook", "umbrella", "radio"];
const CITIES = ["Lisbon", "Oslo", "Kyoto", "Lima", "Accra", "Perth", "Quebec"];

/** Makes up orders, the same ones each time. */
export function makeOrders(count: number): Order[] {
  return Array.from({ length: count }, (_, id) => ({
    id,
    item: ITEMS[id % ITEMS.length],
    cents: 100 + ((id * 7919) % 9900),
    customer: { id: id >> 2, city: CITIES[(id >> 2) % CITIES.length] },
  }));
}
