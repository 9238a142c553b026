export function list(notes, { page, search, archived }, perPage) {
  const shown = notes
    .filter((note) => Boolean(note.archived) === Boolean(archived))
    .filter((note) => !search || note.title.toLowerCase().includes(search.toLowerCase()));
  const pages = Math.max(1, Math.floor(shown.length / perPage));
  const current = Math.min(Number(page), pages);
  const titles = shown.slice((current - 1) * perPage, current * perPage).map((note) => note.title);
  return [...titles, `Page ${current} of ${pages}`].join('\n');
}
