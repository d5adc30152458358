// Routing, search and the keyboard.

const VIEWS = new Map([
  ["summary", summaryView],
  ["code", codeView],
  ["structs", structsView],
  ["globals", globalsView],
  ["heap", heapView],
  ["provenance", provenanceView],
]);
const INDEXES = new Map([["code", data.functions], ["structs", data.structs]]);

function current() {
  const [view, ...parts] = location.hash.slice(1).split("/").map(decodeURIComponent);
  return VIEWS.has(view) ? [view, ...parts] : ["summary"];
}

function render() {
  const [view, ...parts] = current();
  open = null;
  for (const panel of [index, evidence, main]) panel.replaceChildren();
  const tab = (name) =>
    h("a", { href: route(name), "aria-current": name === view ? "page" : null, click: () => (search.value = "") },
      name[0].toUpperCase() + name.slice(1));
  document.querySelector("nav").replaceChildren(...[...VIEWS.keys()].map(tab));
  main.scrollTo(0, 0);
  fill(main, {}, [VIEWS.get(view)(...parts)]);
}

search.addEventListener("input", () => {
  const [view, id] = current();
  if (INDEXES.has(view)) showIndex(view, INDEXES.get(view), id);
  else render();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const actions = event.target === search
    ? { Escape: () => main.focus(), Enter: () => (index.querySelector("a") ?? main.querySelector("a"))?.click() }
    : { "/": () => search.select(), j: () => open?.step(1), k: () => open?.step(-1), Escape: () => evidence.replaceChildren() };
  const tab = event.target !== search && document.querySelectorAll("nav a")[Number(event.key) - 1];
  const action = tab ? () => tab.click() : actions[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});

addEventListener("hashchange", () => {
  render();
  main.focus();
});

document.querySelector("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

document.title = document.querySelector("#title").textContent = data.source.split(/[/\\]/).at(-1) || "pointee";
render();
