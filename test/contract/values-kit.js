// What both threads of the cases on large values use.

export const table = (length) =>
  Array.from({ length }, (_, id) => ({ id, name: `row ${id}`, tags: [id % 7], owner: { id: id >> 4 } }));
