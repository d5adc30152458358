// A struct's layout, and the graph of the types around it.

data.structs.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
const structsById = new Map(data.structs.map((it) => [it.id, it]));
const edges = data.structs.flatMap((from) =>
  from.fields.filter((field) => structsById.has(field.struct)).map((field) => ({ from, to: structsById.get(field.struct), field })));
const [edgesFrom, edgesTo] = ["from", "to"].map((end) => Map.groupBy(edges, (edge) => edge[end]));
const degree = (layout) => (edgesFrom.get(layout)?.length ?? 0) + (edgesTo.get(layout)?.length ?? 0);
const fieldName = (field) => field.name ?? `#${field.index}`;
const ROW = 8;

function structsView(id = data.structs.toSorted((a, b) => degree(b) - degree(a))[0]?.id) {
  showIndex("structs", data.structs, id);
  const layout = structsById.get(id);
  if (!layout) return faint("The module has no such struct.");
  const padding = layout.size - layout.fields.reduce((sum, field) => sum + field.size, 0);
  const size = layout.size == null ? "no known layout" : `${count(layout.size)} bytes, ${count(padding)} of them padding or unseen`;
  return [
    h("h1", {}, layout.name),
    faint(code(layout.id), `, ${size}`, layout.evidence !== "definition" && layout.size != null && `, rebuilt from ${layout.evidence}`),
    degree(layout) > 0 && [h("h2", {}, "Types that point here, and that it points to"), graph(layout)],
    layout.size > 0 && [h("h2", {}, "Layout"), byteGrid(layout)],
  ];
}

// Rows of eight bytes. The whole rows of a long field are drawn as one.
function byteGrid(layout) {
  const cells = [];
  function draw(start, end, attributes, content) {
    for (let at = start; at < end; ) {
      const wholeRows = at % ROW === 0 ? Math.floor((end - at) / ROW) : 0;
      const bytes = wholeRows * ROW || Math.min(end - at, ROW - (at % ROW));
      if (at % ROW === 0) cells.push(h("div", { class: "offset" }, String(at)));
      const style = { gridColumn: `${2 + (at % ROW)} / span ${Math.min(bytes, ROW)}` };
      cells.push(h("div", { ...attributes, style }, at === start ? content : "…", wholeRows > 1 && ` (${count(end - start)} bytes)`));
      at += bytes;
    }
  }
  let end = 0;
  for (const field of layout.fields) {
    draw(end, field.offset, { class: "padding", title: "padding" }, "");
    const type = structsById.has(field.struct) ? h("a", { href: route("structs", field.struct) }, field.source) : field.source;
    const title = `${fieldName(field)}: ${field.source}, ${field.size} bytes at ${field.offset}` + (field.evidence ? `; ${grounds(field)}` : "");
    end = field.offset + field.size;
    draw(field.offset, end, { class: `field ${field.confidence ?? ""}`, title }, [h("b", {}, fieldName(field)), " ", type]);
  }
  draw(end, layout.size, { class: "padding", title: "padding" }, "");
  return h("div", { class: "bytes" }, cells);
}

// The struct between those that refer to it and those that it refers to. A dashed arrow holds rather than points.
function graph(centre) {
  const [WIDTH, HEIGHT, PITCH, TOTAL] = [230, 24, 30, 900];
  const neighbours = (list, end) => [...Map.groupBy(list.get(centre) ?? [], (edge) => edge[end])];
  const [left, right] = [neighbours(edgesTo, "from").filter(([it]) => it !== centre), neighbours(edgesFrom, "to")];
  const height = Math.max(left.length, right.length) * PITCH + 2;
  const [middle, centreX] = [height / 2, (TOTAL - WIDTH) / 2];
  const clipped = (text) => (text.length > 27 ? `${text.slice(0, 26)}…` : text);
  const box = (layout, x, y, title) =>
    svg("a", { href: route("structs", layout.id), class: layout === centre ? "centre" : null },
      svg("title", {}, title),
      svg("rect", { x: x + 1, y: y - HEIGHT / 2, width: WIDTH - 2, height: HEIGHT, rx: 5 }),
      svg("text", { x: x + WIDTH / 2, y }, clipped(layout.name)));
  const column = (items, x) => items.map(([layout, links], at) => {
    const y = middle + (at - (items.length - 1) / 2) * PITCH;
    const [x1, y1, x2, y2] = x < centreX ? [WIDTH, y, centreX, middle] : [centreX + WIDTH, middle, x, y];
    const bend = (x1 + x2) / 2;
    const holds = links.every(({ field }) => !field.type.includes("*"));
    return [
      svg("path", { d: `M${x1} ${y1}C${bend} ${y1} ${bend - 10} ${y2} ${x2} ${y2}`, class: holds ? "holds" : null }),
      box(layout, x, y, `${layout.name}, through ${links.map(({ field }) => fieldName(field)).join(", ")}`),
    ];
  });
  const arrow = svg("marker", { id: "arrow", refX: 7, refY: 3, markerWidth: 8, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0L7 3L0 6z" }));
  return svg("svg", { viewBox: `0 0 ${TOTAL} ${height}`, role: "group", "aria-label": "Graph of types" },
    arrow, column(left, 0), column(right, TOTAL - WIDTH), box(centre, centreX, middle, centre.name));
}
