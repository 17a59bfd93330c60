"use server";

export async function total(numbers) {
  "use preempt";
  let sum = 0;
  for (const number of numbers) sum += number;
  return `${sum} on the ${typeof window === "undefined" ? "server" : "page"}`;
}
