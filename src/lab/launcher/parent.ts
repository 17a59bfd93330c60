// The child's side of `startNode`. It imports nothing, so that it warms up nothing in a process that times a cold start.

/** What a child sends back for a question. */
export type Reply = { answer: unknown } | { error: string };

/** Answers each of the parent's questions. This process exits when the parent does, however that ends. */
export function answerParent<Question>(answer: (question: Question) => Promise<unknown>): void {
  const reply = (message: Reply): unknown => process.send?.(message);
  process.on("disconnect", () => process.exit(1));
  process.on("message", (question) =>
    answer(question as Question).then(
      (value) => reply({ answer: value }),
      (error) => reply({ error: String(error) }),
    ),
  );
}
