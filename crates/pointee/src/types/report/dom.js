// Building the page. Children that are strings become text nodes, so nothing from the module is ever markup.

const data = JSON.parse(document.querySelector("script.module").textContent);
const [index, main, evidence, search] = ["#index", "main", "#evidence", "input"].map((it) => document.querySelector(it));
const PAGE_SIZE = 300;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const code = (text) => h("code", {}, text);
const faint = (...text) => h("p", { class: "faint" }, text);
const count = (number) => number.toLocaleString("en");
const place = (line) => (line ? `${line.file}:${line.line}` : "");
const route = (...parts) => "#" + parts.map(encodeURIComponent).join("/");
const matches = (...texts) => texts.some((text) => text?.toLowerCase().includes(search.value.trim().toLowerCase()));
const functionsById = new Map(data.functions.map((it, position) => [it.id, { ...it, position }]));

function functionLink(id, value) {
  const target = functionsById.get(id);
  if (!target) return code(id);
  return h("a", { class: "mono", href: value ? route("code", id, value) : route("code", id) }, target.name || id);
}

function grounds({ evidence, confidence }) {
  if (evidence === "none") return "no evidence";
  return evidence === "conflict" || confidence === "stated" ? evidence : `${evidence}, ${confidence} confidence`;
}

// Renders the first items into a container, and returns a button that adds more while there are any.
function paged(container, items, render, first = PAGE_SIZE) {
  let shown = 0;
  const more = h("button", { class: "more", click: () => show(PAGE_SIZE) });
  function show(number) {
    fill(container, {}, items.slice(shown, (shown += number)).map(render));
    more.textContent = `Show more of ${count(items.length)}`;
    more.hidden = shown >= items.length;
  }
  show(first);
  return more;
}

function table(headings, items, cells) {
  if (!items.length) return faint(search.value ? "Nothing matches the search." : "There are none.");
  const body = h("tbody");
  const more = paged(body, items, (item) => h("tr", {}, cells(item).map((cell) => h("td", {}, cell))));
  return [h("table", {}, h("thead", {}, h("tr", {}, headings.map((it) => h("th", {}, it)))), body), more];
}

// Lists what matches the search in the index, as links into a view.
function showIndex(view, items, current) {
  const found = items.filter((item) => matches(item.id, item.name));
  const link = ({ id, name }) =>
    h("a", { href: route(view, id), title: name, "aria-current": id === current ? "page" : null }, name || id);
  const [list, position] = [h("div"), found.findIndex((item) => item.id === current)];
  index.replaceChildren(list, paged(list, found, link, position + PAGE_SIZE));
  if (!found.length) list.append(h("p", { class: "faint more" }, "Nothing matches."));
  index.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}
