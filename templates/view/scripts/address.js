// Addresses. `#pipelines/deploy` is a note, and `#/routes` a screen, since no id starts with `/`.
// A place may follow: `?at=` a section, `?quote=` a citation's words, `?q=` what was searched for.
// `#/?topic=` is one topic of the contents.

function addressOf(name, place = {}) {
  const path = encodeURIComponent(name).replaceAll("%2F", "/").replaceAll("%3A", ":");
  const query = new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString();
  return query ? `#${path}?${query}` : `#${path}`;
}

function currentAddress() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const place = Object.fromEntries(new URLSearchParams(query.join("?")));
  try {
    return { name: decodeURIComponent(path) || "/", place };
  } catch {
    return { name: path, place }; // It was cut off within a character.
  }
}
