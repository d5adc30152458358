// A function's IR, with the type of each pointer beside it and its evidence on a click.

const sources = document.querySelectorAll("script.code");
const LINE_HEIGHT = 22;
const CHUNK = 200;
// The open function: its pointers in order, and how to select one.
let open = null;

function codeView(id = (functionsById.get("@main") ?? data.functions[0])?.id, label) {
  showIndex("code", data.functions, id);
  const heading = functionsById.get(id);
  if (!heading) return faint("The module defines no such function.");
  const body = JSON.parse(sources[heading.position].textContent);
  const pointers = body.pointers.map(([line, label, answer, reasons]) => ({ line, label, answer: body.answers[answer], reasons }));
  pointers.sort((a, b) => a.line - b.line);
  const pointerAt = new Map(pointers.map((pointer) => [pointer.line, pointer]));
  const remarks = Map.groupBy(body.remarks, ([line]) => line);

  function chip(pointer, prefix = "") {
    const attributes = { class: `chip ${pointer.answer.confidence}`, title: pointer.answer.source, click: () => select(pointer) };
    return (pointer.chip = h("button", attributes, prefix + pointer.answer.source));
  }

  function line(text, number) {
    const pointer = number > 0 && pointerAt.get(number);
    const remark = remarks.get(number)?.map(([, text]) => text).join(", ");
    const pieces = text.split(/(@(?:[-\w$.]+|"[^"]*"))/);
    return h("div", {},
      h("span", { class: "gutter" }, pointer && chip(pointer)),
      h("span", { class: number > 0 && !text.startsWith(" ") ? "label" : null },
        pieces.map((piece) => (functionsById.has(piece) ? h("a", { href: route("code", piece), tabindex: -1 }, piece) : piece))),
      remark && h("span", { class: "remark" }, remark));
  }

  // A function can have tens of thousands of lines, so each chunk is drawn only when it comes near.
  const chunks = [];
  function draw(chunk) {
    const start = chunks.indexOf(chunk) * CHUNK;
    if (!chunk.firstChild) fill(chunk, {}, body.lines.slice(start, start + CHUNK).map((text, at) => line(text, start + at)));
  }
  const observer = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target)),
    { root: main, rootMargin: "1000px" },
  );
  for (let start = 0; start < body.lines.length; start += CHUNK) {
    const height = `${Math.min(CHUNK, body.lines.length - start) * LINE_HEIGHT}px`;
    chunks.push(h("div", { class: "lines", style: { height } }));
    observer.observe(chunks.at(-1));
  }
  draw(chunks[0]);

  function select(pointer) {
    if (!pointer) return;
    draw(chunks[Math.floor(pointer.line / CHUNK)]);
    open.selected?.chip.removeAttribute("aria-pressed");
    open.selected = pointer;
    pointer.chip.setAttribute("aria-pressed", "true");
    pointer.chip.focus();
    history.replaceState(null, "", route("code", id, pointer.label));
    showEvidence(pointer, body);
  }

  open = { step: (by) => select(pointers[pointers.indexOf(open.selected) + by]) };
  queueMicrotask(() => {
    const defined = body.lines.findIndex((text) => text.startsWith(`  ${label} = `));
    if (defined > 0) main.scrollTop = defined * LINE_HEIGHT - main.clientHeight / 3;
    select(pointers.find((pointer) => pointer.label === label));
  });
  const signature = pointers.filter((pointer) => pointer.line === 0).map((it) => [chip(it, `${it.label}: `), " "]);
  return [h("h1", {}, heading.name || id), faint(place(heading.line)), h("p", {}, signature), chunks];
}

function showEvidence({ label, answer, reasons }, body) {
  const [chain, rivals] = body.reasons[reasons];
  const step = (subject, { text, global, line }) => [
    `${subject} `,
    text.split("`").map((piece, at) => (at % 2 ? code(piece) : piece)),
    global && h("small", {}, "in ", functionLink(global), " ", place(line)),
  ];
  const rival = (it) =>
    h("li", {}, code(it.source), h("small", {}, `${it.evidence}, fits ${it.support}% of the evidence`), step("It", it.reason));
  const list = (title, items) => items.length > 0 && [h("h2", {}, title), h("ul", {}, items.map(rival))];
  const layout = structsById.get(answer.type.replace(/( addrspace\(\d+\))?\*+$/, ""));
  evidence.replaceChildren(h("div", { class: answer.confidence },
    faint(code(label)),
    h("h1", {}, answer.source),
    h("p", {}, layout ? h("a", { class: "mono", href: route("structs", layout.id) }, answer.type) : code(answer.type)),
    h("p", {}, grounds(answer)),
    h("h2", {}, "Why"),
    h("ol", {}, chain.map((it, at) => h("li", {}, step(at ? "which" : "It", body.steps[it])))),
    list("Also used as", rivals.filter((it) => it.is_use)),
    list("Candidates that lost", rivals.filter((it) => !it.is_use))));
}
