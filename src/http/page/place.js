// Remembers how far each address was scrolled and what had the focus, for going back and reloading.

const STORE = `lagwatch ${location.pathname}`;
const MOST_PLACES = 50;

// Oldest first. Each has its `address`, `scroll`, `focus`, and whether it `isList`.
let places = load();

// The browser would do it too early, before the view has its rows.
history.scrollRestoration = "manual";

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE)) ?? [];
  } catch {
    return [];
  }
}

function store() {
  try {
    sessionStorage.setItem(STORE, JSON.stringify(places));
  } catch {
    // Where storage is forbidden, places last until a reload.
  }
}

// As the key of an element, and the index of a link within that; -1 is the element itself.
function focusPath() {
  const keyed = document.activeElement?.closest("main [data-key]");
  if (!keyed) return null;
  return { key: keyed.dataset.key, link: [...keyed.querySelectorAll("a")].indexOf(document.activeElement) };
}

export function rememberPlace(address, isList) {
  const others = places.filter((place) => place.address !== address);
  places = [...others, { address, isList, scroll: scrollY, focus: focusPath() }].slice(-MOST_PLACES);
  store();
}

// The address of the list that was last shown, if any was.
export function lastList() {
  return places.findLast(({ isList }) => isList)?.address;
}

export function returnTo(address) {
  const place = places.find((candidate) => candidate.address === address);
  const keyed = place?.focus && document.querySelector(`main [data-key="${CSS.escape(place.focus.key)}"]`);
  const target = keyed?.querySelectorAll("a")[place.focus.link] ?? keyed ?? document.querySelector("h1");
  target?.focus({ preventScroll: true });
  scrollTo(0, place?.scroll ?? 0);
}

export function goToTop() {
  document.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function goToFirstRow(listId) {
  const list = document.getElementById(listId);
  const row = list?.querySelector("[data-rows] > *");
  row?.focus({ preventScroll: true });
  list?.closest("section").scrollIntoView();
}
