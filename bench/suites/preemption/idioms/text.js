// Idioms of strings.
"use preempt";

export function countWords({ text }) {
  const counts = new Map();
  for (const line of text.split("\n")) {
    for (const word of line.trim().toLowerCase().split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10);
}

export function replaceWithCallback({ text }) {
  return text.replace(/\b(\w)(\w*)/g, (_, first, rest) => first.toUpperCase() + rest).length;
}

const ESCAPES = { a: "&a;", e: "&e;" };

export function escapeShortStrings({ people }) {
  let length = 0;
  for (const { name } of people) length += name.replace(/[ae]/g, (letter) => ESCAPES[letter]).length;
  return length;
}

export function scanCharacters({ text }) {
  const tokens = [];
  for (let round = 0; round < 3; round++) {
    let start = 0;
    for (let i = 0; i < text.length; i++) {
      switch (text.charCodeAt(i)) {
        case 10:
        case 32:
          if (i - start > 6) tokens.push(text.slice(start, i));
          start = i + 1;
          break;
        default:
      }
    }
  }
  return tokens.length;
}

export function renderRows({ people }) {
  const cell = (value) => `<td>${String(value).padStart(4)}</td>`;
  return people.map(({ name, scores }) => `<tr>${cell(name)}${scores.map(cell).join("")}</tr>`).join("\n").length;
}
