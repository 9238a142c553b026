function field(text) {
  return text.includes(',') ? `"${text}"` : text;
}

export function toCsv(notes) {
  const rows = notes.map((note) => [note.title, note.tags.join(' ')]);
  return [['title', 'tags'], ...rows].map((row) => `${row.map(field).join(',')}\n`).join('');
}
