// The concepts in the order of any column. Ties keep the order of the list.

const orders = new Map();

function sorted(concepts, column, direction) {
  const name = `${column} ${direction}`;
  if (!orders.has(name)) {
    const keys = concepts.map(SORT_KEYS[column]);
    const sign = direction === "ascending" ? 1 : -1;
    const compare = (a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0);
    orders.set(name, [...keys.keys()].sort(compare).map((place) => concepts[place]));
  }
  return orders.get(name);
}
